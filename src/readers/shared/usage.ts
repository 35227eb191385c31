/** Usage, which every provider and framework spells in its own way. */
import { asArray, asNumber, asString, dig } from "../../base/json";
import type { Writable } from "../../transcript/builder";
import type { Usage } from "../../transcript/transcript";

/** More than any window. A larger count is damage, and would overflow the series that hold it. */
const MOST_TOKENS = 1e8;

/** Reads counts of tokens out of `object` by their keys. Some exports write them as text. */
export function countsIn(
  object: unknown,
  most = MOST_TOKENS,
): (...keys: string[]) => number | undefined {
  return (...keys) => {
    const value = dig(object, ...keys);
    const count = typeof value === "string" && /\d/.test(value) ? Number(value) : asNumber(value);
    return count !== undefined && count >= 0 && count <= most ? Math.round(count) : undefined;
  };
}

type Count = keyof Usage & (`${string}Tokens` | "webSearches");

/** For each count, the paths at which it may be. A path's keys are joined by slashes. */
type UsagePaths = { readonly [Key in keyof Pick<Usage, Count>]: readonly string[] };

/** `mend` converts counts that a format defines otherwise. Usage with no input is undefined. */
export function usageReader(
  pathsByCount: UsagePaths,
  mend: (usage: Usage) => Usage = (usage) => usage,
  most = MOST_TOKENS,
): (value: unknown) => Usage | undefined {
  const fields = Object.entries(pathsByCount).map(
    ([count, paths]) => [count as Count, paths.map((path) => path.split("/"))] as const,
  );
  return (value) => {
    if (!value) return undefined;
    const number = countsIn(value, most);
    const usage: Writable<Usage> = { inputTokens: 0 };
    for (const [count, paths] of fields) {
      const tokens = paths.map((keys) => number(...keys)).find((each) => each !== undefined);
      if (tokens !== undefined) usage[count] = tokens;
    }
    const mended = mend(usage);
    return mended.inputTokens > 0 ? mended : undefined;
  };
}

/** Mends a count of input that leaves out what was read from or written to the cache. */
export function addCached(usage: Usage): Usage {
  const { inputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 } = usage;
  const whole = inputTokens + cacheReadTokens + cacheWriteTokens;
  return { cacheReadTokens, cacheWriteTokens, ...usage, inputTokens: whole };
}

/** Gemini counts thoughts apart from output, and leaves out a count of zero. */
export function addThoughts(usage: Usage): Usage {
  const { cacheReadTokens = 0, outputTokens = 0, reasoningTokens = 0 } = usage;
  return { cacheReadTokens, ...usage, outputTokens: outputTokens + reasoningTokens };
}

export const readOpenAiUsage = usageReader({
  inputTokens: ["prompt_tokens"],
  cacheReadTokens: ["prompt_tokens_details/cached_tokens"],
  cacheWriteTokens: ["prompt_tokens_details/cache_write_tokens", "cache_creation_input_tokens"],
  outputTokens: ["completion_tokens"],
  reasoningTokens: ["completion_tokens_details/reasoning_tokens"],
});

const readAnthropicCounts = usageReader(
  {
    inputTokens: ["input_tokens"],
    cacheReadTokens: ["cache_read_input_tokens"],
    cacheWriteTokens: ["cache_creation_input_tokens"],
    cacheWriteHourTokens: ["cache_creation/ephemeral_1h_input_tokens"],
    outputTokens: ["output_tokens"],
    reasoningTokens: ["output_tokens_details/thinking_tokens"],
    webSearches: ["server_tool_use/web_search_requests"],
  },
  addCached,
);

/** A call that took several passes reports their sum. Its prompt is that of its model's last pass. */
export function readAnthropicUsage(value: unknown): Usage | undefined {
  const total = readAnthropicCounts(value);
  const tier = dig(value, "speed") === "fast" ? "fast" : tierOf(dig(value, "service_tier"));
  const passes = (asArray(dig(value, "iterations")) ?? []).flatMap((pass) => {
    const usage = readAnthropicCounts(pass);
    const model = asString(dig(pass, "model"));
    return usage ? [{ type: dig(pass, "type"), usage: { ...usage, model } }] : [];
  });
  const last = passes.length > 1 && passes.findLast(({ type }) => type === "message");
  if (!last) return total && tier ? { ...total, tier } : total;
  const inner = passes.filter((pass) => pass !== last).map(({ usage }) => usage);
  return { ...last.usage, tier, webSearches: total?.webSearches, inner };
}

/** A class of service, unless it is the ordinary one. */
export function tierOf(value: unknown): string | undefined {
  const tier = asString(value);
  return tier && !["auto", "default", "standard"].includes(tier) ? tier : undefined;
}
