/** What became of a message in one agent's view at one step. */
import { rememberWeakly } from "../base/remember";
import type { Departure, Entry } from "../engine/lifetimes";
import type { Replay } from "../engine/replay";
import { changesAt } from "../engine/view";

export type Fate =
  | "kept"
  | "protected"
  | "shaped"
  | "capped"
  /** The run itself sent something else in its place. */
  | "rewritten"
  | "trimmed"
  /** Its reasoning, or a call's arguments, was left out. */
  | "reduced"
  /** Its reasoning was left out because the policy edited something before it. */
  | "invalidated"
  | Departure
  /** It comes after the agent's call. */
  | "later"
  /** The agent is never sent it. */
  | "unseen";

/** The agent's entries, by the index of the message that each stands for. */
export const entriesByMessage = rememberWeakly(({ history, messages }: Replay) => {
  const entries = new Array<Entry | undefined>((messages.at(-1)?.index ?? -1) + 1).fill(undefined);
  for (const entry of history.sent) if (!entry.repair) entries[entry.arrival.index] = entry;
  return entries;
});

export function fateOf(entry: Entry | undefined, step: number): Fate {
  if (!entry) return "unseen";
  if (step < entry.unit.from) return "later";
  if (step >= entry.unit.until) return entry.unit.departure;
  switch (changesAt(entry, step).at(-1)?.rule) {
    case "trim":
      return "trimmed";
    case "shape":
      return "shaped";
    case "rewrite":
      return "rewritten";
    case "cap":
      return "capped";
    case "invalidated":
      return "invalidated";
    case undefined:
      return step < entry.protectedUntil ? "protected" : "kept";
    default:
      return step < entry.protectedUntil ? "protected" : "reduced";
  }
}

/** Whether this very step altered or removed it. */
export function changedAt({ unit, changes }: Entry, step: number): boolean {
  return unit.until === step || changes.some((change) => change.step === step);
}
