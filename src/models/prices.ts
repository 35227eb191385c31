import { calcPrice, type ModelPrice, type PriceContext } from "@pydantic/genai-prices";
import { asNumber } from "../base/json";
import { remember, rememberWeakly } from "../base/remember";
import type { Model } from "./catalogue";
import type { Prices } from "./schema";

/** What one call is charged for. */
export interface Billed {
  /** The whole prompt, cached tokens included. */
  readonly inputTokens: number;
  readonly cacheReadTokens?: number;
  readonly cacheWriteTokens?: number;
  readonly cacheWriteHourTokens?: number;
  readonly outputTokens?: number;
  readonly webSearches?: number;
  readonly tier?: string;
  /** It adds up many calls, so its size is not that of one long prompt. */
  readonly isSum?: boolean;
}

/** Dollars for a million tokens, or for a thousand searches. */
type Rate = ModelPrice[string] | undefined;

const HOUR_MS = 3_600_000;

/** `calcPrice` takes tens of microseconds, too long for every call of a replay, so it is asked only for rates. */
const ratesOf = rememberWeakly(({ listedAs, prices = {} }: Model) =>
  remember((hour: number | undefined): Record<keyof Prices | "webSearches", Rate> => {
    const timestamp = hour === undefined ? undefined : new Date(hour * HOUR_MS);
    const listed: ModelPrice =
      (listedAs && calcPrice({}, listedAs, { timestamp })?.model_price) || {};
    return {
      input: prices.input ?? listed.input_mtok,
      output: prices.output ?? listed.output_mtok,
      cacheRead: prices.cacheRead ?? listed.cache_read_mtok,
      cacheWrite: prices.cacheWrite ?? listed.cache_write_mtok,
      cacheWriteHour: prices.cacheWriteHour ?? listed.cache_write_1h_mtok,
      webSearches: listed.web_searches_kcount,
    };
  }),
);

/** The price data has a class of service only from when it was checked, so today's ratio serves for all time. */
const tierFactorOf = rememberWeakly(({ listedAs, tiers }: Model) =>
  remember((tier: string): number => {
    const inputRate = (priceContext?: PriceContext) =>
      listedAs && rateAt(calcPrice({}, listedAs, { priceContext })?.model_price.input_mtok, 0);
    const context: PriceContext = tier === "batch" ? { processing: tier } : { service_tier: tier };
    return asNumber(tiers?.[tier]) ?? (Number(inputRate(context)) / Number(inputRate()) || 1);
  }),
);

/** Past a threshold, the whole request moves to a higher rate. */
function rateAt(rate: Rate, inputTokens: number): number | undefined {
  if (typeof rate !== "object") return rate;
  let price = rate.base;
  for (const tier of rate.tiers) if (inputTokens > tier.start) price = tier.price;
  return price;
}

/** Dollars, at the prices in force at `time` or else today. Null when a price is not known. */
export function costOf(billed: Billed, model: Model, time?: number): number | null {
  const {
    inputTokens,
    cacheReadTokens = 0,
    cacheWriteTokens = 0,
    cacheWriteHourTokens = 0,
    outputTokens = 0,
    webSearches = 0,
    tier,
  } = billed;
  const rates = ratesOf(model)(time && Math.floor(time / HOUR_MS));
  const size = billed.isSum ? 0 : inputTokens;
  const input = rateAt(rates.input, size);
  const output = rateAt(rates.output, size);
  if (input === undefined || output === undefined) return null;
  const write = rateAt(rates.cacheWrite, size) ?? input;
  const microdollars =
    Math.max(inputTokens - cacheReadTokens - cacheWriteTokens, 0) * input +
    cacheReadTokens * (rateAt(rates.cacheRead, size) ?? input) +
    (cacheWriteTokens - cacheWriteHourTokens) * write +
    cacheWriteHourTokens * (rateAt(rates.cacheWriteHour, size) ?? write) +
    outputTokens * output;
  const fees = (webSearches * (rateAt(rates.webSearches, size) ?? 0)) / 1000;
  return (microdollars * (tier ? tierFactorOf(model)(tier) : 1)) / 1e6 + fees;
}
