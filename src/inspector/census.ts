/** How every message stands in one view. Folds hold thousands of them, so one walk serves them all. */
import { changedAt, fateOf, type Fate } from "../analysis/fate";
import type { Entry, History } from "../engine/steps";
import { tokensAt } from "../engine/view";

/** Messages may share a fold if they are alike in every column. */
export const enum Likeness {
  /** Not in this column at all, so it may share a fold with anything. */
  Any,
  Present,
  Protected,
  Gone,
  JustGone,
  /** Stands out, and so never folds. */
  JustChanged,
}

/** The fates that a fold counts apart, in the order that it names them. Any other counts as the first. */
const COUNTED_FATES: readonly Fate[] = ["kept", "trimmed", "capped", "protected"];

/** Each list is by the index of a message. */
export interface Census {
  readonly likenesses: Uint8Array;
  /** For one in the view, its fate's place in `COUNTED_FATES`, and its size. */
  readonly fates: Uint8Array;
  readonly tokens: Int32Array;
  /** For one that has gone, the step at which it left. */
  readonly leftAt: Int32Array;
}

/** Only at the agent's own call, which `isCalling` says, has anything just happened. */
export function takeCensus(
  { sent }: History,
  step: number,
  isCalling: boolean,
  messageCount: number,
): Census {
  const likenesses = new Uint8Array(messageCount);
  const fates = new Uint8Array(messageCount);
  const tokens = new Int32Array(messageCount);
  const leftAt = new Int32Array(messageCount);
  for (const entry of sent) {
    const { index, unit } = entry;
    if (unit.from > step) break;
    if (index < 0) continue;
    likenesses[index] = likenessOf(entry, step, isCalling);
    if (step >= unit.until) {
      leftAt[index] = unit.until;
      continue;
    }
    fates[index] = Math.max(COUNTED_FATES.indexOf(fateOf(entry, step)), 0);
    tokens[index] = tokensAt(entry, step);
  }
  return { likenesses, fates, tokens, leftAt };
}

function likenessOf(entry: Entry, step: number, isCalling: boolean): Likeness {
  const { until } = entry.unit;
  if (step >= until) return isCalling && step === until ? Likeness.JustGone : Likeness.Gone;
  if (isCalling && changedAt(entry, step)) return Likeness.JustChanged;
  return step < entry.protectedUntil ? Likeness.Protected : Likeness.Present;
}

/** What some messages come to in one view. */
export interface Headcount {
  /** How many are in the view, by fate. `tokens` is their size. */
  readonly counts: { readonly fate: Fate; count: number }[];
  tokens: number;
  /** How many have gone, at which steps, and the index of one from the last of those. */
  gone: number;
  readonly bursts: Set<number>;
  lastGone: number;
  /** The indexes of the first and last that have been sent, or -1. */
  first: number;
  last: number;
}

export function headcountOf(
  { likenesses, fates, tokens, leftAt }: Census,
  indexes: Int32Array,
): Headcount {
  const counts = COUNTED_FATES.map((fate) => ({ fate, count: 0 }));
  const sums: Headcount = {
    counts,
    tokens: 0,
    gone: 0,
    bursts: new Set(),
    lastGone: -1,
    first: -1,
    last: -1,
  };
  for (let at = 0, burst = -1; at < indexes.length; at++) {
    const index = indexes[at] ?? 0;
    const likeness: Likeness = likenesses[index] ?? Likeness.Any;
    if (likeness === Likeness.Any) continue;
    if (sums.first < 0) sums.first = index;
    sums.last = index;
    if (likeness === Likeness.Gone || likeness === Likeness.JustGone) {
      sums.gone++;
      if (leftAt[index] === burst) continue;
      sums.bursts.add((burst = leftAt[index] ?? 0));
      sums.lastGone = index;
    } else {
      (counts[fates[index] ?? 0] as { count: number }).count++;
      sums.tokens += tokens[index] ?? 0;
    }
  }
  return sums;
}
