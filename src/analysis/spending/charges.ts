/** What each call was charged, taken apart into cached input, fresh input, output and the rest. */
import type { Cost } from "../../base/cost";
import { costOfCall, outputTokensOf } from "../../cache/bill";
import type { MissCause } from "../../cache/simulate";
import type { Model } from "../../models/catalogue";
import type { Replay } from "../../replay/replay";
import { usageOf, type Cycle, type Usage } from "../../transcript/transcript";

export interface Charge {
  readonly cycle: Cycle;
  readonly model: Model;
  /** When it was answered, which decides its day. */
  readonly time: number;
  /** The call's usage, with the count of output that the bill uses. */
  readonly usage: Usage;
  readonly isEstimated: boolean;
  /** What the call cost, leaving out the calls within it. */
  readonly cost: Cost;
  readonly readTokens: number;
  /** Dollars for one token that was read from the cache, and for one that was not. */
  readonly readRate: number;
  readonly freshRate: number;
  readonly outputCost: number;
  readonly searchCost: number;
  readonly inner: readonly { model: Model; usage: Usage; cost: Cost }[];
  /** What the cache could have served and did not. */
  readonly miss: { cause: MissCause; tokens: number } | undefined;
  /** What the same call would have cost at another size. */
  readonly priceOf: (inputTokens: number, readTokens: number, outputTokens?: number) => number;
}

/** At each step of a recorded replay. A call that was never made has none. */
export function chargesOf(replay: Replay, hasUsage: boolean): (Charge | undefined)[] {
  let previousTokens = Infinity;
  return replay.agent.cycles.map((cycle, step) => {
    if (!cycle.reply && !cycle.usage) return undefined;
    const known = usageOf(cycle) ?? (hasUsage ? undefined : simulatedUsage(replay, step));
    const charge = chargeAt(replay, step, known, previousTokens);
    previousTokens = known?.inputTokens ?? previousTokens;
    return charge;
  });
}

function simulatedUsage({ outcomes, bill }: Replay, step: number): Usage {
  return {
    inputTokens: outcomes[step]?.tokens ?? 0,
    cacheReadTokens: bill.cache[step]?.readTokens,
    cacheWriteTokens: bill.cache[step]?.writeTokens,
  };
}

export function chargeAt(
  replay: Replay,
  step: number,
  known: Usage | undefined,
  previousTokens: number,
): Charge {
  const { agent, sizes, cacheSetting, bill } = replay;
  const cycle = agent.cycles[step] as Cycle;
  const call = replay.callAt(step);
  const { model, time } = call;
  const usage: Usage = known
    ? { ...known, outputTokens: outputTokensOf(cycle, sizes) }
    : { inputTokens: 0 };
  const { inputTokens, cacheWriteTokens = 0, cacheWriteHourTokens = 0, tier } = usage;
  const readTokens = Math.min(usage.cacheReadTokens ?? 0, inputTokens);
  const freshTokens = inputTokens - readTokens;

  function priceOf(inputTokens: number, cacheReadTokens: number, outputTokens = 0): number {
    // Fresh tokens are written to the cache in the same proportions as they were.
    const share = freshTokens && (inputTokens - cacheReadTokens) / freshTokens;
    const billed = {
      inputTokens,
      cacheReadTokens,
      cacheWriteTokens: cacheWriteTokens * share,
      cacheWriteHourTokens: cacheWriteHourTokens * share,
      outputTokens,
      tier,
    };
    return cacheSetting.pricing.cost(billed, model, time || undefined) ?? 0;
  }

  const cost = known ? costOfCall(usage, undefined, call, cacheSetting) : null;
  const listed = cacheSetting.pricing.cost(usage, model, time || undefined);
  // A cost that the log states is shared out as the list prices share theirs, or else evenly.
  const allTokens = inputTokens + (usage.outputTokens ?? 0);
  const factor = listed ? (cost ?? 0) / listed : 0;
  const evenRate = listed || allTokens === 0 ? 0 : (cost ?? 0) / allTokens;
  const inputCost = priceOf(inputTokens, readTokens) * factor + inputTokens * evenRate;
  const tokenCost =
    priceOf(inputTokens, readTokens, usage.outputTokens) * factor + allTokens * evenRate;
  const readRate =
    inputTokens && (priceOf(inputTokens, inputTokens) * factor) / inputTokens + evenRate;

  const missedTokens = Math.min(previousTokens, inputTokens) - readTokens;
  const { kind, minimumTokens } = model.cache;
  return {
    cycle,
    model,
    time: cycle.reply?.time ?? time,
    usage,
    isEstimated: known !== undefined && !cycle.usage,
    cost,
    readTokens,
    readRate,
    freshRate: freshTokens && (inputCost - readTokens * readRate) / freshTokens,
    outputCost: tokenCost - inputCost,
    searchCost: (cost ?? 0) - tokenCost,
    inner: (usage.inner ?? []).map((inner) => ({
      model: inner.model ? cacheSetting.findModel(inner.model) : model,
      usage: inner,
      cost: costOfCall({ inputTokens: 0, tier }, [inner], call, cacheSetting),
    })),
    // Providers round a hit down, so a few tokens short is no miss.
    miss:
      kind !== "none" && missedTokens >= minimumTokens
        ? {
            cause: cacheSetting.isUnused
              ? "no-breakpoints"
              : (bill.cache[step]?.miss ?? "provider"),
            tokens: missedTokens,
          }
        : undefined,
    priceOf,
  };
}
