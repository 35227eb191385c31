/** What became of a message in one agent's view at one step. */
import { rememberWeakly } from "../base/remember";
import type { Alteration, Change, Departure, Entry } from "../engine/steps";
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

/** Finds the agent's entry for the message with some index. */
export function entryFinder(replay: Replay): (index: number) => Entry | undefined {
  const [{ sent }, positions] = [replay.history, positionsIn(replay)];
  return (index) => {
    const position = positions[index] ?? -1;
    return position < 0 ? undefined : sent[position];
  };
}

/** It holds no entries, since a weak map's values outlast their keys until V8's next full collection. */
const positionsIn = rememberWeakly(({ history, messages }: Replay) => {
  const positions = new Int32Array((messages.at(-1)?.index ?? -1) + 1).fill(-1);
  for (const { index, position } of history.sent) if (index >= 0) positions[index] = position;
  return positions;
});

export function fateOf(entry: Entry | undefined, step: number): Fate {
  if (!entry) return "unseen";
  if (step < entry.unit.from) return "later";
  if (entry.unit.removal && step >= entry.unit.until) return entry.unit.removal.fate;
  const changes = changesAt(entry, step);
  const fate = changes.length > 0 ? (changes[changes.length - 1] as Change).kind.fate : "kept";
  return (fate === "kept" || fate === "reduced") && step < entry.protectedUntil
    ? "protected"
    : fate;
}

/** Whether this very step altered or removed it. */
export function changedAt({ unit, changes }: Entry, step: number): boolean {
  return unit.until === step || changes.some((change) => change.step === step);
}
