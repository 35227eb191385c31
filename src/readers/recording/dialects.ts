/** How to read single messages and usage in each provider's format, as a live agent hands them over. */
import type { Place } from "../../base/error";
import type { MessageSink } from "../../transcript/builder";
import type { Dialect, Usage } from "../../transcript/transcript";
import { readAiSdkMessage, readAiSdkUsage } from "../frameworks/ai-sdk";
import { readAnthropicMessage } from "../anthropic/messages";
import { readGeminiContent, readGeminiUsage } from "../gemini/contents";
import { readOpenAiMessage } from "../openai/chat-message";
import { ItemReader, readResponsesUsage } from "../openai/responses-items";
import { readAnthropicUsage, readOpenAiUsage } from "../shared/usage";

export type ReadMessage = (value: unknown, place: Place) => void;

interface DialectReader {
  start: (sink: MessageSink) => ReadMessage;
  usage: (usage: unknown) => Usage | undefined;
}

const each =
  (read: (value: unknown, sink: MessageSink, place: Place) => void) =>
  (sink: MessageSink): ReadMessage =>
  (value, place) =>
    read(value, sink, place);

function items(sink: MessageSink): ReadMessage {
  const reader = new ItemReader(sink);
  return (value, place) => reader.read(value, place);
}

export const DIALECTS: Record<Dialect, DialectReader> = {
  openai: { start: each(readOpenAiMessage), usage: readOpenAiUsage },
  responses: { start: items, usage: readResponsesUsage },
  anthropic: { start: each(readAnthropicMessage), usage: readAnthropicUsage },
  gemini: { start: each(readGeminiContent), usage: readGeminiUsage },
  "ai-sdk": { start: each(readAiSdkMessage), usage: readAiSdkUsage },
};
