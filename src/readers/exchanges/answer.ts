/** What a provider's response says: the reply, and what it cost. */
import type { Place } from "../../base/error";
import { asArray, asObject, asString, dig, isObject, type JsonObject } from "../../base/json";
import { TranscriptBuilder } from "../../transcript/builder";
import type { Dialect, Usage, Utterance } from "../../transcript/transcript";
import { itemReader } from "../items";
import { tierOf, readAnthropicUsage, readOpenAiUsage } from "../shared/usage";
import { readAiSdkUsage } from "../frameworks/ai-sdk";
import { readGeminiUsage } from "../gemini/contents";
import { readResponsesUsage } from "../openai/responses-items";

/** The parts of a response that matter, in the provider's own form. The rest may repeat the request. */
export interface Answer {
  id?: string;
  /** There are none if the response is not of this format. */
  messages?: JsonObject[];
  usage?: JsonObject;
  model?: string;
  tier?: string;
}

const listed = (message: unknown) => (message ? [message] : undefined);

const OUTPUTS: Record<Dialect, (response: JsonObject) => unknown[] | undefined> = {
  responses: ({ output }) => asArray(output),
  gemini({ candidates }) {
    const content = asObject(dig(candidates, 0, "content"));
    return listed(content && { ...content, role: "model" });
  },
  "ai-sdk": () => undefined,
  anthropic: ({ role, content }) => listed(role && { role, content }),
  openai: ({ choices }) => listed(dig(choices, 0, "message")),
};

export const USAGE_READERS: Record<Dialect, (usage: unknown) => Usage | undefined> = {
  openai: readOpenAiUsage,
  responses: readResponsesUsage,
  anthropic: readAnthropicUsage,
  gemini: readGeminiUsage,
  "ai-sdk": readAiSdkUsage,
};

export const answerIn = (response: JsonObject, dialect: Dialect): Answer => ({
  id: asString(response.id ?? response.responseId),
  messages: OUTPUTS[dialect](response)?.filter(isObject),
  usage: asObject(response.usage ?? response.usageMetadata),
  model: asString(response.model ?? response.modelVersion),
  tier: tierOf(response.service_tier),
});

export function usageIn({ usage, tier }: Answer, dialect: Dialect): Usage | undefined {
  const counts = USAGE_READERS[dialect](usage);
  return counts && { tier, ...counts };
}

export function replyIn(answer: Answer, dialect: Dialect, place: Place): Utterance | undefined {
  const answered = new TranscriptBuilder();
  const read = itemReader(dialect, answered);
  for (const message of answer.messages ?? []) read(message, place);
  return answered.messages.findLast(({ role }) => role === "assistant");
}
