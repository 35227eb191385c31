/** What each of an agent's calls costs. */
import { rememberWeakly } from "../base/remember";
import type { Replay } from "../engine/replay";
import type { Billed } from "../models/prices";
import type { Sizes } from "../tokens/sizes";
import type { Agent, Cycle, InnerUsage, Utterance } from "../transcript/transcript";
import { loggedCost } from "./pricing";
import { simulateCache, UNCACHED, type CacheSetting, type CacheUse } from "./simulate";

/** Dollars, or null where no price is known. */
export type Cost = number | null;

export interface Bill {
  /** At each step. */
  readonly cache: readonly CacheUse[];
  readonly costs: readonly Cost[];
  readonly total: Cost;
}

export function billOf(replay: Replay, setting: CacheSetting): Bill {
  const { agent, outcomes, sizes } = replay;
  const cache = simulateCache(replay, setting);
  const outputTokens = outputsOf(agent)(sizes);
  const costs = agent.cycles.map((cycle, step) => {
    const model = setting.models[step];
    const { readTokens, writeTokens } = cache[step] ?? UNCACHED;
    const outcome = outcomes[step];
    const ttl = outcome?.call.settings.cache.ttl ?? setting.defaultTtl;
    const billed = {
      inputTokens: (outcome?.tokens ?? 0) + (cycle.sent?.sizes.retrieved ?? 0),
      cacheReadTokens: readTokens,
      cacheWriteTokens: writeTokens,
      cacheWriteHourTokens: ttl === "1h" && model?.cache.kind === "blocks" ? writeTokens : 0,
      outputTokens: outputTokens[step],
      tier: cycle.usage?.tier,
      webSearches: cycle.usage?.webSearches,
    };
    const { calls = [], model: summariser } = outcome?.summary ?? {};
    const summaries = calls.map((call) => ({ ...call, model: summariser }));
    // No policy changes what a provider did within a call, so that is billed as it was.
    return costOfCall(billed, [...(cycle.usage?.inner ?? []), ...summaries], step, setting);
  });
  return { cache, costs, total: totalOf(costs) };
}

/** What the reported usage cost, call by call. Null for a call that has none. */
export function recordedCosts(agent: Agent, sizes: Sizes, tariff: Tariff): Cost[] {
  return agent.cycles.map(({ usage }, step) => {
    const model = tariff.models[step];
    if (!usage || !model) return null;
    const billed = { ...usage, outputTokens: outputsOf(agent)(sizes)[step] };
    return loggedCost(usage, model) ?? costOfCall(billed, usage.inner ?? [], step, tariff);
  });
}

type Tariff = Pick<CacheSetting, "models" | "startTimes" | "findModel" | "pricing">;

function costOfCall(
  billed: Billed,
  inner: readonly InnerUsage[],
  step: number,
  tariff: Tariff,
): Cost {
  const { findModel, pricing } = tariff;
  const model = tariff.models[step];
  if (!model) return null;
  const time = tariff.startTimes[step] || undefined;
  const cost = pricing.cost(billed, model, time);
  if (inner.length === 0) return cost;
  const innerCosts = inner.map((usage) =>
    usage.model && findModel(usage.model).id !== model.id
      ? pricing.cost(usage, findModel(usage.model), time)
      : pricing.cost({ tier: billed.tier, ...usage }, model, time),
  );
  return totalOf([cost, ...innerCosts]);
}

/** One unknown cost makes the total unknown. */
export function totalOf(costs: readonly Cost[]): Cost {
  return costs.reduce<Cost>(
    (total, cost) => (total === null || cost === null ? null : total + cost),
    0,
  );
}

const outputsOf = rememberWeakly(({ cycles }: Agent) =>
  rememberWeakly((sizes: Sizes) => cycles.map((cycle) => outputTokensOf(cycle, sizes))),
);

const EMPTY_REPLY: Utterance = { role: "assistant", parts: [] };

/** Streaming logs often hold the count from the start of a reply, so one far below its size is not believed. */
function outputTokensOf({ reply, usage }: Cycle, sizes: Sizes): number {
  const size = reply ? sizes.message(reply) - sizes.message(EMPTY_REPLY) : 0;
  const reported = usage?.outputTokens ?? 0;
  return reported >= size / 2 ? reported : size;
}
