/** What became of a message in one agent's view at one step. */
import { rememberWeakly } from "../base/remember";
import type { Alteration, Departure, Entry } from "../engine/steps";
import type { Replay } from "../replay/replay";
import { changesAt } from "../engine/view";

export type Fate =
  | "kept"
  | "protected"
  | Alteration
  | Departure
  /** It comes after the agent's call. */
  | "later"
  /** The agent is never sent it. */
  | "unseen";

/** The agent's entries, by the index of the message that each stands for. */
export const entriesByMessage = rememberWeakly(({ history, messages }: Replay) => {
  const entries = new Array<Entry | undefined>((messages.at(-1)?.index ?? -1) + 1).fill(undefined);
  history.sent.forEach((entry) => {
    if (entry.index >= 0) entries[entry.index] = entry;
  });
  return entries;
});

export function fateOf(entry: Entry | undefined, step: number): Fate {
  if (!entry) return "unseen";
  if (step < entry.unit.from) return "later";
  if (entry.unit.removal && step >= entry.unit.until) return entry.unit.removal.fate;
  const fate = changesAt(entry, step).at(-1)?.kind.fate ?? "kept";
  return (fate === "kept" || fate === "reduced") && step < entry.protectedUntil
    ? "protected"
    : fate;
}

/** Whether this very step altered or removed it. */
export function changedAt({ unit, changes }: Entry, step: number): boolean {
  return unit.until === step || changes.some((change) => change.step === step);
}
