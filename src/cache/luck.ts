/**
 * Only Anthropic promises a hit. Other providers serve what they happen to hold, so their rules
 * give the best case, and a log's usage says how much of that each call really got.
 */
import { usageOf, type Agent, type Cycle } from "../transcript/transcript";

export interface Luck {
  /** The share of the best case that was read. */
  readonly share: number;
  /** What was read beyond it, as from an entry that outlived its time. */
  readonly extraTokens: number;
  /** A run that reports no write was charged for none. */
  readonly paysForWrites: boolean;
}

/** At each step. A call without usage has the run's mean. Undefined if no call says what it read. */
export function luckOf(
  cycles: readonly Cycle[],
  bestCase: readonly { readTokens: number }[],
): Luck[] | undefined {
  const reads = cycles.map((cycle) => usageOf(cycle)?.cacheReadTokens);
  if (reads.every((read) => read === undefined)) return undefined;
  const bestAt = (step: number) => bestCase[step]?.readTokens ?? 0;
  let [got, possible] = [0, 0];
  reads.forEach((read, step) => {
    if (read === undefined) return;
    got += Math.min(read, bestAt(step));
    possible += bestAt(step);
  });
  const mean = possible > 0 ? got / possible : 1;
  const paysForWrites = cycles.some((cycle) => usageOf(cycle)?.cacheWriteTokens);
  return reads.map((read, step) => {
    const best = bestAt(step);
    return {
      share: read === undefined || best === 0 ? mean : Math.min(read / best, 1),
      extraTokens: Math.max((read ?? 0) - best, 0),
      paysForWrites,
    };
  });
}

/** Whether an agent's usage shows that it never used its cache. */
export function leavesCacheUnused({ cycles }: Agent): boolean {
  const isUnused = ({ usage }: Cycle) =>
    !usage || (usage.cacheReadTokens === 0 && usage.cacheWriteTokens === 0);
  return cycles.every(isUnused) && cycles.some(({ usage }) => usage);
}
