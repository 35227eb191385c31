/** What each of an agent's calls costs. */
import { totalOf, type Cost } from "../base/cost";
import { rememberWeakly } from "../base/remember";
import type { Call, Outcome, Steps } from "../engine/steps";
import type { Model } from "../models/catalogue";
import { followsRun } from "../policy/strategies";
import type { Sizes } from "../tokens/sizes";
import {
  usageOf,
  type Agent,
  type Cycle,
  type InnerUsage,
  type Usage,
  type Utterance,
} from "../transcript/transcript";
import { loggedCost } from "./pricing";
import { simulateCache, UNCACHED, type CacheSetting, type CacheUse } from "./simulate";

export interface Bill {
  /** At each step. */
  readonly cache: readonly CacheUse[];
  readonly costs: readonly Cost[];
  readonly total: Cost;
}

/** The usage that a simulated call is billed for, at each step. */
export function billedUsage(steps: Steps, setting: CacheSetting, cache: readonly CacheUse[]) {
  const { agent, outcomes, sizes } = steps;
  const outputTokens = outputsOf(agent)(sizes);
  return (step: number): Usage => {
    const { call, tokens } = outcomes[step] as Outcome;
    const { usage, sent } = agent.cycles[step] ?? {};
    const { readTokens, writeTokens } = cache[step] ?? UNCACHED;
    const isForAnHour =
      (call.settings.cache.ttl ?? setting.defaultTtl) === "1h" &&
      call.model.cache.kind === "blocks";
    return {
      inputTokens: tokens + (sent?.sizes.retrieved ?? 0),
      cacheReadTokens: readTokens,
      cacheWriteTokens: writeTokens,
      cacheWriteHourTokens: isForAnHour ? writeTokens : 0,
      outputTokens: outputTokens[step],
      tier: usage?.tier,
      webSearches: usage?.webSearches,
    };
  };
}

export function billOf(steps: Steps, setting: CacheSetting): Bill {
  const cache = simulateCache(steps, setting);
  const billedAt = billedUsage(steps, setting, cache);
  const costs = steps.outcomes.map(({ call, summary }, step) => {
    const { usage } = steps.agent.cycles[step] ?? {};
    // No policy changes what a provider did within a call, so that is billed as it was.
    const own = usage?.inner?.filter(
      ({ isCompaction }) => !isCompaction || followsRun(call.settings),
    );
    const summaries = summary?.calls?.map((each) => ({ ...each, model: summary.model }));
    const inner = summaries ? [...(own ?? []), ...summaries] : own;
    return costOfCall(billedAt(step), inner, call, setting);
  });
  return { cache, costs, total: totalOf(costs) };
}

type Tariff = Pick<CacheSetting, "findModel" | "pricing">;
type Occasion = Pick<Call, "model" | "time">;

/** What the reported usage cost, call by call. Null for a call that has none. */
export function recordedCosts(
  agent: Agent,
  sizes: Sizes,
  callAt: (step: number) => Occasion,
  tariff: Tariff,
): Cost[] {
  return agent.cycles.map(({ usage }, step) => {
    if (!usage) return null;
    const call = callAt(step);
    const billed = { ...usage, outputTokens: outputsOf(agent)(sizes)[step] };
    return costOfCall(billed, usage.inner, call, tariff);
  });
}

export function costOfCall(
  billed: Usage,
  inner: readonly InnerUsage[] | undefined,
  call: Occasion,
  { findModel, pricing }: Tariff,
): Cost {
  const { model } = call;
  const time = call.time || undefined;
  const priced = (usage: Usage, model: Model) =>
    loggedCost(usage, model) ?? pricing.cost(usage, model, time);
  const cost = priced(billed, model);
  if (!inner) return cost;
  const innerCosts = inner.map((usage) =>
    usage.model && findModel(usage.model).id !== model.id
      ? priced(usage, findModel(usage.model))
      : priced({ tier: billed.tier, ...usage }, model),
  );
  return totalOf([cost, ...innerCosts]);
}

const outputsOf = rememberWeakly(({ cycles }: Agent) =>
  rememberWeakly((sizes: Sizes) => cycles.map((cycle) => outputTokensOf(cycle, sizes))),
);

const EMPTY_REPLY: Utterance = { role: "assistant", parts: [] };

/** Streaming logs often hold the count from the start of a reply, so one far below its size is not believed. */
export function outputTokensOf(cycle: Cycle, sizes: Sizes): number {
  const { reply } = cycle;
  const size = reply ? sizes.message(reply) - sizes.message(EMPTY_REPLY) : 0;
  const reported = usageOf(cycle)?.outputTokens ?? 0;
  return reported >= size / 2 ? reported : size;
}
