/** Fields that several formats write alike. */
import { InputError, type JsonPath, type Place } from "../base/error";
import {
  asArray,
  asNumber,
  asObject,
  asString,
  dig,
  isObject,
  stringifyJson,
  type JsonObject,
} from "../base/json";
import type { OpaquePart } from "../transcript/parts";
import type { Usage } from "../transcript/transcript";

export function expectObject(value: unknown, place: Place, what: string): JsonObject {
  if (!isObject(value)) throw new InputError(place, `expected ${what} to be an object`);
  return value;
}

/** The message's role, looked up without regard to case. */
export function readRole<T>(message: JsonObject, roles: ReadonlyMap<string, T>, place: Place): T {
  const role = roles.get(readKeyword(message.role));
  if (role !== undefined) return role;
  const found = message.role === undefined ? "no role" : `the role ${stringifyJson(message.role)}`;
  throw new InputError(
    place,
    `this message has ${found}; expected ${[...roles.keys()].join(", ")}`,
  );
}

/** Text as it is, and any other value as its JSON. */
export function readText(value: unknown): string {
  return asString(value) ?? (value === undefined || value === null ? "" : stringifyJson(value));
}

const ENCODED_DATA = /"(?:data:[^,"]{0,100},)?[A-Za-z0-9+/=_-]{256}[^"\s\\]*"/g;

export function readOpaque(block: unknown): OpaquePart {
  const label = asString(dig(block, "type")) ?? "unknown";
  const text = stringifyJson(block).replace(ENCODED_DATA, '"(encoded data)"');
  return { kind: "opaque", label, text, raw: asObject(block) };
}

/** An ISO date, or seconds or milliseconds since the epoch. */
export function readTime(value: unknown): number | undefined {
  // 1e11 is 1973 in milliseconds and the year 5138 in seconds.
  const time =
    typeof value === "number"
      ? value * (value < 1e11 ? 1000 : 1)
      : Date.parse(asString(value) ?? "");
  return time > 0 && time < 1e14 ? time : undefined;
}

/** More than any window. A larger count is damage, and would overflow the series that hold it. */
const MOST_TOKENS = 1e8;

/** Reads counts of tokens out of `object` by their keys. Some exports write them as text. */
export function countsIn(object: unknown): (...keys: string[]) => number | undefined {
  return (...keys) => {
    const value = dig(object, ...keys);
    const count = typeof value === "string" && /\d/.test(value) ? Number(value) : asNumber(value);
    return count !== undefined && count >= 0 && count <= MOST_TOKENS
      ? Math.round(count)
      : undefined;
  };
}

/** A key such as a role or a type, as it compares whatever its case. */
export const readKeyword = (value: unknown) => asString(value)?.trim().toLowerCase() ?? "";

/** The first of these paths that leads to a list with an entry that passes the test. */
export function findList(
  document: unknown,
  paths: readonly JsonPath[],
  test: (entry: unknown) => boolean,
): { list: readonly unknown[]; path: JsonPath } | undefined {
  for (const path of paths) {
    const list = asArray(dig(document, ...path));
    if (list?.some(test)) return { list, path };
  }
  return undefined;
}

export function readOpenAiUsage(usage: unknown): Usage | undefined {
  const number = countsIn(usage);
  const inputTokens = number("prompt_tokens");
  if (!inputTokens) return undefined;
  return {
    inputTokens,
    cacheReadTokens: number("prompt_tokens_details", "cached_tokens"),
    cacheWriteTokens:
      number("prompt_tokens_details", "cache_write_tokens") ??
      number("cache_creation_input_tokens"),
    outputTokens: number("completion_tokens"),
    reasoningTokens: number("completion_tokens_details", "reasoning_tokens"),
  };
}

/** Anthropic's `input_tokens` leaves out what was read from or written to the cache. */
export function readAnthropicUsage(usage: unknown): Usage | undefined {
  const number = countsIn(usage);
  const cacheReadTokens = number("cache_read_input_tokens") ?? 0;
  const cacheWriteTokens = number("cache_creation_input_tokens") ?? 0;
  const inputTokens = (number("input_tokens") ?? 0) + cacheReadTokens + cacheWriteTokens;
  if (!inputTokens) return undefined;
  return {
    inputTokens,
    cacheReadTokens,
    cacheWriteTokens,
    cacheWriteHourTokens: number("cache_creation", "ephemeral_1h_input_tokens"),
    outputTokens: number("output_tokens"),
    reasoningTokens: number("output_tokens_details", "thinking_tokens"),
  };
}
