import { calcPrice, type ModelPrice } from "@pydantic/genai-prices";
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
}

/** Dollars for a million tokens. */
type Rate = ModelPrice[string] | undefined;

const HOUR_MS = 3_600_000;

/** `calcPrice` takes tens of microseconds, too long for every call of a replay, so it is asked only for rates. */
const ratesOf = rememberWeakly(({ listedAs, prices = {} }: Model) =>
  remember((hour: number | undefined): Record<keyof Prices, Rate> => {
    const timestamp = hour === undefined ? undefined : new Date(hour * HOUR_MS);
    const listed: ModelPrice =
      (listedAs && calcPrice({}, listedAs, { timestamp })?.model_price) || {};
    return {
      input: prices.input ?? listed.input_mtok,
      output: prices.output ?? listed.output_mtok,
      cacheRead: prices.cacheRead ?? listed.cache_read_mtok,
      cacheWrite: prices.cacheWrite ?? listed.cache_write_mtok,
      cacheWriteHour: prices.cacheWriteHour ?? listed.cache_write_1h_mtok,
    };
  }),
);

/** Past a tier's start, the whole request moves to its rate. */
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
  } = billed;
  const rates = ratesOf(model)(time && Math.floor(time / HOUR_MS));
  const input = rateAt(rates.input, inputTokens);
  const output = rateAt(rates.output, inputTokens);
  if (input === undefined || output === undefined) return null;
  const write = rateAt(rates.cacheWrite, inputTokens) ?? input;
  const microdollars =
    Math.max(inputTokens - cacheReadTokens - cacheWriteTokens, 0) * input +
    cacheReadTokens * (rateAt(rates.cacheRead, inputTokens) ?? input) +
    (cacheWriteTokens - cacheWriteHourTokens) * write +
    (cacheWriteHourTokens &&
      cacheWriteHourTokens * (rateAt(rates.cacheWriteHour, inputTokens) ?? write)) +
    outputTokens * output;
  return microdollars / 1e6;
}
