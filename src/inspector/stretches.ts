/** Finds the stretches of messages that have like fates in every column, and so can fold into one row. */
import { rememberWeakly } from "../base/remember";
import type { Transcript } from "../transcript/transcript";
import { Likeness } from "./census";
import type { Stage } from "./stage";

const enum Standing {
  Live,
  Rewound,
  /** A compaction, or the note of a rewind. */
  Alone,
}

const standingsOf = rememberWeakly(({ messages }: Transcript) =>
  Uint8Array.from(messages, ({ compaction, rewindsTo, rewound }) =>
    compaction || rewindsTo !== undefined
      ? Standing.Alone
      : rewound
        ? Standing.Rewound
        : Standing.Live,
  ),
);

/** The stretch of like messages that starts at a place in the list. A sub-agent's work goes with its call. */
export function stretchFrom(
  { session, lanes }: Stage,
  list: Int32Array,
  from: number,
  limit: number,
  isNested: (at: number) => boolean,
  summaryPlaces: readonly number[],
): { end: number; hasJustGone: boolean } {
  const standings = standingsOf(session.transcript);
  const columns = lanes.map(({ census }) => census().likenesses);
  const shared = lanes.map(() => Likeness.Any);
  const standing: Standing | undefined = standings[list[from] ?? 0];
  const fits = (at: number) => {
    const index = list[at] ?? 0;
    if (standing === Standing.Alone || standings[index] !== standing) return false;
    // A fold never hides a summary.
    if (at > from && summaryPlaces.includes(index)) return false;
    for (let column = 0; column < columns.length; column++) {
      const kind: Likeness = columns[column]?.[index] ?? Likeness.Any;
      if (kind === Likeness.Any || kind === shared[column]) continue;
      if (kind === Likeness.JustChanged || shared[column] !== Likeness.Any) return false;
      shared[column] = kind;
    }
    return true;
  };
  let end = from;
  while (end < limit && (isNested(end) || fits(end))) end++;
  return { end: Math.max(end, from + 1), hasJustGone: shared.includes(Likeness.JustGone) };
}
