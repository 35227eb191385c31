/** Finds the runs of messages that have like fates in every column, and so can fold into one row. */
import { changedAt } from "../analysis/fate";
import type { Lane, Stage } from "./stage";

const enum Likeness {
  /** Not in this column at all, so it may share a fold with anything. */
  Any,
  Present,
  Protected,
  Gone,
  JustGone,
  /** Stands out, and so never folds. */
  JustChanged,
}

function likeness({ entries, step, isCalling }: Lane, index: number): Likeness {
  const entry = entries[index];
  if (!entry || step < entry.unit.from) return Likeness.Any;
  if (step >= entry.unit.until)
    return isCalling && step === entry.unit.until ? Likeness.JustGone : Likeness.Gone;
  if (isCalling && entry.changes.length > 0 && changedAt(entry, step)) return Likeness.JustChanged;
  return step < entry.protectedUntil ? Likeness.Protected : Likeness.Present;
}

/** The run of like messages that starts at a place in the list. A sub-agent's work goes with its call. */
export function runFrom(
  { session, lanes }: Stage,
  list: Int32Array,
  from: number,
  limit: number,
  isNested: (at: number) => boolean,
  summaryPlaces: readonly number[],
): { end: number; hasJustGone: boolean } {
  const { messages } = session.transcript;
  const run = lanes.map(() => Likeness.Any);
  const isRewound = messages[list[from] ?? 0]?.rewound;
  const fits = (at: number) => {
    const index = list[at] ?? 0;
    const { compaction, rewindsTo, rewound } = messages[index] ?? {};
    if (compaction || rewindsTo !== undefined || rewound !== isRewound) return false;
    // A fold never hides a summary.
    if (at > from && summaryPlaces.includes(index)) return false;
    for (let column = 0, lane; (lane = lanes[column]); column++) {
      const kind = likeness(lane, index);
      if (kind === Likeness.Any || kind === run[column]) continue;
      if (kind === Likeness.JustChanged || run[column] !== Likeness.Any) return false;
      run[column] = kind;
    }
    return true;
  };
  let end = from;
  while (end < limit && (isNested(end) || fits(end))) end++;
  return { end: Math.max(end, from + 1), hasJustGone: run.includes(Likeness.JustGone) };
}
