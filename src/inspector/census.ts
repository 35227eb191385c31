/** How every message stands in one view. Folds hold thousands of them, so one walk serves them all. */
import { changedAt, fateOf } from "../analysis/fate";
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
export const COUNTED_FATES = ["kept", "trimmed", "capped", "protected"] as const;

/** Each list is by the index of a message. */
export interface Census {
  readonly likenesses: Uint8Array;
  /** For one in the view, its fate's place in `COUNTED_FATES`, and its size. */
  readonly fates: Uint8Array;
  readonly tokens: Int32Array;
  /** For one that has gone, the step at which it left. */
  readonly leftAt: Int32Array;
}

export const isGone = (likeness: Likeness) =>
  likeness === Likeness.Gone || likeness === Likeness.JustGone;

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
    const fate = fateOf(entry, step);
    fates[index] = fate === "trimmed" ? 1 : fate === "capped" ? 2 : fate === "protected" ? 3 : 0;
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
