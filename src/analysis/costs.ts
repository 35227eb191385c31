import { formatCost, formatCount, formatShare } from "../base/wording";
import type { Cost } from "../cache/bill";

/** A whole run's bill, beside its two yardsticks. */
export interface Costs {
  cost: Cost;
  fullCost: Cost;
  /** Null unless every call that was made reports its usage. */
  recordedCost: Cost;
  /** The share of all input that was read from the cache. Null if the cache is not simulated. */
  cacheShare: number | null;
}

export function describeCosts({ cost, fullCost, recordedCost, cacheShare }: Costs): string {
  const cached =
    cacheShare === null
      ? "Its cache is not simulated."
      : `${formatShare(cacheShare)} of input is read from the cache.`;
  if (cost === null) return `Cost unknown: the model has no known price. ${cached}`;
  const recorded = recordedCost === null ? "" : ` and ${formatCost(recordedCost)} as recorded`;
  return `Simulated cost ${formatCost(cost)}, against ${formatCost(fullCost)} with no policy${recorded}. ${cached}`;
}

/** The figures by which columns are set side by side. */
export interface Comparison extends Pick<Costs, "cost" | "cacheShare"> {
  name: string;
  peakTokens: number;
  tokensSent: number;
  bursts: number;
  lostThenNeeded: number;
}

export function describeCandidate({
  cost,
  tokensSent,
  lostThenNeeded,
}: Pick<Comparison, "cost" | "tokensSent" | "lostThenNeeded">): string {
  return `${cost === null ? `${formatCount(tokensSent)} tokens sent` : formatCost(cost)}, ${lostThenNeeded} lost then needed`;
}
