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

const HOUR_MS = 3_600_000;

const LISTED_KEYS: Record<keyof Prices, string> = {
  input: "input_mtok",
  output: "output_mtok",
  cacheRead: "cache_read_mtok",
  cacheWrite: "cache_write_mtok",
  cacheWriteHour: "cache_write_1h_mtok",
};

/** `calcPrice` takes tens of microseconds, too long for every call of a replay, so it is asked only for rates. */
const listedPrices = rememberWeakly(({ listedAs }: Model) =>
  remember((hour: number | undefined): ModelPrice => {
    const timestamp = hour === undefined ? undefined : new Date(hour * HOUR_MS);
    return (listedAs && calcPrice({}, listedAs, { timestamp })?.model_price) || {};
  }),
);

/** Dollars, at the prices in force at `time` or else today. Null when a price is not known. */
export function costOf(billed: Billed, model: Model, time?: number): number | null {
  const {
    inputTokens,
    cacheReadTokens = 0,
    cacheWriteTokens = 0,
    cacheWriteHourTokens = 0,
    outputTokens = 0,
  } = billed;
  const listed = listedPrices(model)(time && Math.floor(time / HOUR_MS));
  const rate = (kind: keyof Prices) => {
    const price = model.prices?.[kind] ?? listed[LISTED_KEYS[kind]];
    // Past a tier's start, the whole request moves to its rate.
    return typeof price === "object"
      ? (price.tiers.findLast(({ start }) => inputTokens > start)?.price ?? price.base)
      : price;
  };
  const input = rate("input");
  const output = rate("output");
  if (input === undefined || output === undefined) return null;
  const write = rate("cacheWrite") ?? input;
  const microdollars =
    Math.max(inputTokens - cacheReadTokens - cacheWriteTokens, 0) * input +
    cacheReadTokens * (rate("cacheRead") ?? input) +
    (cacheWriteTokens - cacheWriteHourTokens) * write +
    (cacheWriteHourTokens && cacheWriteHourTokens * (rate("cacheWriteHour") ?? write)) +
    outputTokens * output;
  return microdollars / 1e6;
}
