import { asNumber, asObject, dig, type JsonObject } from "../../base/json";
import type { InnerUsage } from "../../transcript/transcript";
import { addCached, usageReader } from "../shared/usage";

const readUsage = usageReader(
  {
    inputTokens: ["inputTokens"],
    cacheReadTokens: ["cacheReadInputTokens"],
    cacheWriteTokens: ["cacheCreationInputTokens"],
    cacheWriteHourTokens: ["cacheCreationEphemeral1hInputTokens"],
    outputTokens: ["outputTokens"],
    webSearches: ["webSearchRequests"],
  },
  addCached,
  Infinity,
);

/** A `cost-state` record. Where Claude Code had no price, its cost is only a guess. */
export function readTotals({ modelUsage, hasUnknownModelCost }: JsonObject): InnerUsage[] {
  return Object.entries(asObject(modelUsage) ?? {}).flatMap(([model, total]) => {
    const usage = readUsage(total);
    const cost = hasUnknownModelCost ? undefined : asNumber(dig(total, "costUSD"));
    return usage ? [{ ...usage, model, cost }] : [];
  });
}
