/** The terms on which a call uses its provider's cache. */
import { rememberByValue } from "../base/remember";
import type { Terms } from "../engine/steps";
import type { Model } from "../models/catalogue";
import { costOf, type Billed } from "../models/prices";
import type { Settings } from "../policy/presets";

export type Ttl = NonNullable<Settings["cache"]["ttl"]>;
const TTL_MS: Record<Ttl, number> = { "5m": 300_000, "1h": 3_600_000 };

/** How long an entry lasts after its last use. */
export function lifetimeMs({ cache }: Model, ttl: Ttl): number {
  return cache.kind === "blocks" ? TTL_MS[ttl] : cache.lifetimeSeconds * 1000 || Infinity;
}

/** The usual ratios of prices, for a model with no known price. Only ratios bear on a decision. */
const USUAL_PRICES = { input: 1, cacheRead: 0.1, cacheWrite: 1.25, cacheWriteHour: 2, output: 5 };

/** Equal terms are the very same object, so that equal calls compare as equal. */
export const sameTerms = rememberByValue((terms: Terms) => terms);

/** Returns undefined if nothing is cached. `ttl` applies where the policy names none. */
export function termsOf(
  model: Model,
  { cache }: Settings,
  ttl: Ttl,
  time: number,
): Terms | undefined {
  const { kind } = model.cache;
  if (kind === "none" || (kind !== "prefix" && cache.breakpoints === "none")) return undefined;
  const isPriced = costOf({ inputTokens: 1 }, model) !== null;
  const priced = isPriced ? model : { ...model, prices: USUAL_PRICES };
  const priceOf = (billed: Partial<Billed>) =>
    costOf({ inputTokens: 1, ...billed }, priced, time || undefined) ?? 0;
  const life = lifetimeMs(model, cache.ttl ?? ttl);
  return sameTerms({
    read: priceOf({ cacheReadTokens: 1 }),
    write: priceOf({
      cacheWriteTokens: Number(kind !== "prefix"),
      cacheWriteHourTokens: Number(kind === "blocks" && life === TTL_MS["1h"]),
    }),
    output: priceOf({ inputTokens: 0, outputTokens: 1 }),
    isPriced,
    lifetimeMs: Math.min(life, Number.MAX_SAFE_INTEGER),
  });
}
