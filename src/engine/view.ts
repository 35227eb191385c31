/** Reads the view of any step back out of a history. */
import type { Settings } from "../policy/presets";
import type { Sizes } from "../tokens/sizes";
import { textPart, type Part } from "../transcript/parts";
import type { Utterance } from "../transcript/transcript";
import type { History } from "./history";
import { totalSaved, type Change, type Entry, type Unit } from "./lifetimes";
import { EMPTY_ARGUMENTS } from "./trim";

/** What it takes to spell a view out. A replay has all of it. */
export interface Rendering {
  readonly settings: Settings;
  readonly sizes: Sizes;
}

export const isInView = ({ from, until }: Unit, step: number) => from <= step && step < until;

export function entriesAt({ units, openings }: History, step: number): Entry[] {
  const present = units.filter((unit) => isInView(unit, step));
  const opening = openings.find((unit) => isInView(unit, step));
  if (opening)
    present.splice(
      present.findIndex(({ role }) => role !== "system"),
      0,
      opening,
    );
  return present.flatMap(({ entries }) => entries);
}

export function changesAt({ changes }: Entry, step: number): readonly Change[] {
  return changes.every((change) => change.step <= step)
    ? changes
    : changes.filter((change) => change.step <= step);
}

export function tokensAt(entry: Entry, step: number): number {
  return entry.wholeTokens - totalSaved(changesAt(entry, step));
}

/** The entry as it is sent at this step. The transcript's own objects are never touched. */
export function messageAt(entry: Entry, step: number, rendering: Rendering): Utterance {
  const changes = changesAt(entry, step);
  if (changes.length === 0) return entry.message;
  const { role, name, dialect, raw } = entry.message;
  const parts = entry.message.parts.flatMap((part) => {
    const change = changes.findLast((change) => change.part === part);
    return change ? changed(change, rendering) : [part];
  });
  return { role, name, dialect, raw, parts, edited: true };
}

function changed({ part, limitTokens }: Change, { settings, sizes }: Rendering): Part[] {
  if (part.kind === "call") return [{ ...part, args: EMPTY_ARGUMENTS, edited: true }];
  if (part.kind !== "result") return [];
  const placeholder = settings.trim ? settings.trim.placeholder : "";
  return [
    {
      ...part,
      content: limitTokens ? sizes.cap(part, limitTokens) : [textPart(placeholder)],
      edited: true,
    },
  ];
}

/** The largest messages that had to stay at this step: those to blame for a view that is too big. */
export function largestPinned(history: History, step: number, count: number): Entry[] {
  return entriesAt(history, step)
    .filter(({ unit, repair }) => step < unit.pinnedUntil && !repair)
    .sort((a, b) => tokensAt(b, step) - tokensAt(a, step))
    .slice(0, count);
}
