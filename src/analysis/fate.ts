/** What became of a message in one agent's view at one step. */
import { rememberWeakly } from "../base/remember";
import { NEVER, type Alteration, type Departure, type Entry } from "../engine/steps";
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

/** An agent's entries, by the index of the message that each stands for. */
export interface EntryTable {
  readonly entries: readonly (Entry | undefined)[];
  /** The steps of their units, which a walk of the whole run reads faster from here. `NEVER` where there is no entry. */
  readonly from: Int32Array;
  readonly until: Int32Array;
}

export const entryTableOf = rememberWeakly(
  ({ history: { sent }, messages }: Replay): EntryTable => {
    const length = (messages.at(-1)?.index ?? -1) + 1;
    const entries = new Array<Entry | undefined>(length).fill(undefined);
    const [from, until] = [new Int32Array(length).fill(NEVER), new Int32Array(length).fill(NEVER)];
    sent.forEach((entry) => {
      const { index, unit } = entry;
      if (index < 0) return;
      entries[index] = entry;
      from[index] = unit.from;
      until[index] = unit.until;
    });
    return { entries, from, until };
  },
);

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
