import type { Dialect, Usage } from "../../transcript/transcript";
import { readAiSdkUsage } from "../frameworks/ai-sdk";
import { readGeminiUsage } from "../gemini/contents";
import { readResponsesUsage } from "../openai/responses-items";
import { readAnthropicUsage, readOpenAiUsage } from "../shared/usage";

export const USAGE_READERS: Record<Dialect, (usage: unknown) => Usage | undefined> = {
  openai: readOpenAiUsage,
  responses: readResponsesUsage,
  anthropic: readAnthropicUsage,
  gemini: readGeminiUsage,
  "ai-sdk": readAiSdkUsage,
};
