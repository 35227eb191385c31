/** Reads the view of any step back out of a history. */
import { lastIndexWhere } from "../base/search";
import type { Sizes } from "../tokens/sizes";
import type { Part } from "../transcript/parts";
import type { Agent, Utterance } from "../transcript/transcript";
import type { Change, Entry, History, Unit } from "./steps";

/** The agent's last step at or before this cycle, or -1 before its first. */
export function stepAt({ cycles }: Agent, cycle: number): number {
  return lastIndexWhere(cycles, ({ number }) => number <= cycle);
}

export const isInView = ({ from, until }: Unit, step: number) => from <= step && step < until;

/** Whether it took the place of an earlier prompt, and so leads the view. */
export const replacesPrompt = ({ repair, source }: Entry) =>
  !repair && source?.replaces !== undefined;

export function entriesAt(history: History, step: number): Entry[] {
  // The latest view is at hand, so a live agent's work does not grow with its run.
  const isLatest = step === history.step - 1;
  const present = (isLatest ? history.unitsInView() : [...history.units, ...history.inserted])
    .filter((unit) => isInView(unit, step))
    .sort((a, b) => a.order - b.order);
  // An opening sorts first, but belongs after the system prompt.
  const lead = present[0]?.order === -1 ? present.shift() : undefined;
  const prompt = present.findIndex(({ entries }) => entries.some(replacesPrompt));
  if (prompt > 0) present.unshift(...present.splice(prompt, 1));
  if (lead)
    present.splice(
      present.findIndex(({ role }) => role !== "system"),
      0,
      lead,
    );
  return present.flatMap(({ entries }) => entries);
}

export function changesAt({ changes }: Pick<Entry, "changes">, step: number): readonly Change[] {
  const isAll = changes.length === 0 || (changes[changes.length - 1]?.step ?? 0) <= step;
  return isAll ? changes : changes.filter((change) => change.step <= step);
}

function totalSaved(changes: readonly Change[]): number {
  let tokens = 0;
  for (const { savedTokens } of changes) tokens += savedTokens;
  return tokens;
}

/** What is left of one part after those of these changes that were made to it. */
export function tokensLeft(part: Part, changes: readonly Change[], sizes: Sizes): number {
  return sizes.part(part) - totalSaved(changes.filter((change) => change.part === part));
}

export function tokensAt(entry: Entry, step: number): number {
  return entry.wholeTokens - totalSaved(changesAt(entry, step));
}

/** The entry as it is sent at this step. The transcript's own objects are never touched. */
export function messageAt(
  entry: Pick<Entry, "message" | "changes">,
  step: number,
  sizes: Sizes,
): Utterance {
  const changes = changesAt(entry, step);
  if (changes.length === 0) return entry.message;
  const { role, name, injected, dialect, raw } = entry.message;
  const latest = new Map(changes.map(({ part, kind }) => [part, kind]));
  const parts = entry.message.parts.flatMap((part) => {
    const kind = latest.get(part);
    return kind ? (kind.apply(part, sizes) ?? []) : part;
  });
  return { role, name, injected, dialect, raw, parts, edited: true };
}

/** The largest messages that had to stay at this step: those to blame for a view that is too big. */
export function largestPinned(history: History, step: number, count: number): Entry[] {
  return entriesAt(history, step)
    .filter(({ unit, repair }) => step < unit.pinnedUntil && !repair)
    .sort((a, b) => tokensAt(b, step) - tokensAt(a, step))
    .slice(0, count);
}
