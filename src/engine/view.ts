/** Reads the view of any step back out of a history. */
import type { Sizes } from "../tokens/sizes";
import { textPart, type Part } from "../transcript/parts";
import type { Utterance } from "../transcript/transcript";
import type { History } from "./history";
import { totalSaved, type Change, type Entry, type Unit } from "./lifetimes";
import { EMPTY_ARGUMENTS } from "./trim";

export const isInView = ({ from, until }: Unit, step: number) => from <= step && step < until;

export function entriesAt(history: History, step: number): Entry[] {
  const { units, inserted, system, opening, summary } = history;
  // The latest view is at hand, so a live agent's work does not grow with its run.
  const isLatest = step === history.step - 1;
  const candidates = isLatest
    ? [...system, ...history.live, opening, summary]
    : [...units, ...inserted];
  const present = candidates
    .filter((unit): unit is Unit => unit !== undefined && isInView(unit, step))
    .sort((a, b) => a.order - b.order);
  // An opening sorts first, but belongs after the system prompt.
  const lead = present[0]?.order === -1 ? present.shift() : undefined;
  // A system prompt that replaced another goes where that was.
  const prompt = present.findIndex(({ entries }) => entries[0]?.arrival.replacesPrompt);
  if (prompt > 0) present.unshift(...present.splice(prompt, 1));
  if (lead)
    present.splice(
      present.findIndex(({ role }) => role !== "system"),
      0,
      lead,
    );
  return present.flatMap(({ entries }) => entries);
}

export function changesAt({ changes }: Entry, step: number): readonly Change[] {
  // They are in the order of their steps.
  const isAll = changes.length === 0 || (changes[changes.length - 1]?.step ?? 0) <= step;
  return isAll ? changes : changes.filter((change) => change.step <= step);
}

export function tokensAt(entry: Entry, step: number): number {
  return entry.wholeTokens - totalSaved(changesAt(entry, step));
}

/** The entry as it is sent at this step. The transcript's own objects are never touched. */
export function messageAt(entry: Entry, step: number, sizes: Sizes): Utterance {
  const changes = changesAt(entry, step);
  if (changes.length === 0) return entry.message;
  const { role, name, injected, dialect, raw } = entry.message;
  const parts = entry.message.parts.flatMap((part) => {
    const change = changes.findLast((change) => change.part === part);
    return change ? changed(change, sizes) : [part];
  });
  return { role, name, injected, dialect, raw, parts, edited: true };
}

function changed(change: Change, sizes: Sizes): Part[] {
  const { rule, shaped: part = change.part, limitTokens, placeholder = "" } = change;
  if (rule === "shape" || rule === "rewrite") return [part];
  if (part.kind === "call") return [{ ...part, args: EMPTY_ARGUMENTS, edited: true }];
  if (part.kind !== "result") return [];
  const content = limitTokens ? sizes.cap(part, limitTokens) : [textPart(placeholder)];
  return [{ ...part, content, edited: true }];
}

/** The largest messages that had to stay at this step: those to blame for a view that is too big. */
export function largestPinned(history: History, step: number, count: number): Entry[] {
  return entriesAt(history, step)
    .filter(({ unit, repair }) => step < unit.pinnedUntil && !repair)
    .sort((a, b) => tokensAt(b, step) - tokensAt(a, step))
    .slice(0, count);
}
