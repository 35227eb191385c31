/** The AI SDK's model messages. */
import { within, type Place } from "../../base/error";
import { asArray, asObject, asString, dig, stringifyJson, type JsonObject } from "../../base/json";
import type { MessageSink, TranscriptBuilder } from "../../transcript/builder";
import { textPart, type Content, type Part } from "../../transcript/parts";
import { findEnvelope, readEnvelope, readMessages } from "../shared/envelope";
import { expectObject, readKeyword, readOpaque, readRole, asText } from "../shared/fields";
import { messageLines, type LogFormat } from "../format";
import { OPENAI_ROLES } from "../openai/chat-message";
import { isRequest, oneByOne, readRequest } from "../request";
import { usageReader } from "../shared/usage";

const hasOwnParts = (message: unknown) =>
  asArray(dig(message, "content"))?.some((part) => dig(part, "toolCallId") !== undefined) ?? false;

export const aiSdk: LogFormat = {
  id: "ai-sdk",
  title: "AI SDK",
  document: {
    recognises: (document) => findEnvelope(document)?.list.some(hasOwnParts) ?? false,
    read(document, builder, place) {
      if (isRequest("ai-sdk", document))
        return readRequest("ai-sdk", document, builder, place, oneByOne(readAiSdkMessage));
      const { body, list, path } = readEnvelope(document, "ai-sdk", builder, place);
      readAiSdkSystem(body, builder, place);
      readMessages({ list, path }, builder, place, readLogged);
    },
  },
  lines: messageLines(hasOwnParts, readLogged),
};

/** The system prompt is text, a message or a list of messages. */
export function readAiSdkSystem(body: JsonObject, builder: MessageSink, place: Place): void {
  const key = "system" in body ? "system" : "instructions";
  for (const system of [body[key] ?? []].flat()) {
    const message = { content: system, ...asObject(system), role: "system" };
    readAiSdkMessage(message, builder, within(place, key));
  }
}

/** Only the results in a tool's message become messages, so whatever else it holds is noted. */
function readLogged(message: unknown, builder: TranscriptBuilder, place: Place): void {
  readAiSdkMessage(message, builder, place);
  if (readKeyword(dig(message, "role")) !== "tool") return;
  for (const part of [dig(message, "content") ?? []].flat()) {
    const type = asText(dig(part, "type") ?? "text");
    if (type === "tool-approval-response") builder.skip(type);
    else if (type !== "tool-result") builder.skipUnknown(`${type} in a tool message`, part, place);
  }
}

export function readAiSdkMessage(value: unknown, builder: MessageSink, place: Place): void {
  const raw = expectObject(value, place, "a message");
  const role = readRole(raw, OPENAI_ROLES, place);
  const draft = { dialect: "ai-sdk", raw, place } as const;
  const parts = asArray(raw.content)?.map((part) => readPart(part, role)) ?? [
    textPart(asText(raw.content)),
  ];
  if (role !== "tool")
    return void builder.add(
      { ...draft, role, parts, typed: role === "user" },
      role === "assistant" ? {} : undefined,
    );
  // Answers to requests for approval are for the SDK, not for the model.
  for (const part of parts)
    if (part.kind === "result") builder.add({ ...draft, role, parts: [part] });
}

function readPart(part: unknown, role: string): Part {
  const raw = asObject(part) ?? {};
  if (raw.type === "reasoning") return { kind: "reasoning", text: asText(raw.text), raw };
  // A tool that the provider runs has its call and result inside the reply.
  if (raw.type === "tool-call" && !raw.providerExecuted) {
    const args = stringifyJson(raw.input ?? raw.args ?? {});
    return { kind: "call", id: asText(raw.toolCallId), tool: asText(raw.toolName), args, raw };
  }
  if (raw.type !== "tool-result" || role !== "tool") return readContent(raw);
  const output = asObject(raw.output) ?? { value: raw.result ?? raw.output };
  const listed = output.type === "content" ? asArray(output.value) : undefined;
  const isDenied = output.type === "execution-denied";
  const value = isDenied ? output.reason : "value" in output ? output.value : output;
  return {
    kind: "result",
    callId: asText(raw.toolCallId),
    tool: asString(raw.toolName),
    content: listed?.map((item) => readContent(asObject(item) ?? {})) ?? [textPart(asText(value))],
    isError: asText(output.type).startsWith("error"),
    quotesPerson: isDenied,
    isFixed: listed?.some((item) => dig(item, "type") === "custom"),
    raw,
  };
}

function readContent(raw: JsonObject): Content {
  if (raw.type === "text") return { kind: "text", text: asText(raw.text), raw };
  const mediaType =
    asString(raw.mediaType) ?? (asText(raw.type).startsWith("image") ? "image/png" : "");
  const data = asString(raw.image ?? raw.data ?? raw.url);
  if (!data || !mediaType.startsWith("image/")) return readOpaque(raw);
  const url = /^\w+:/.test(data) ? data : `data:${mediaType};base64,${data}`;
  return { kind: "image", url, raw };
}

export const readAiSdkUsage = usageReader({
  inputTokens: ["inputTokens"],
  cacheReadTokens: ["inputTokenDetails/cacheReadTokens", "cachedInputTokens"],
  cacheWriteTokens: ["inputTokenDetails/cacheWriteTokens"],
  outputTokens: ["outputTokens"],
  reasoningTokens: ["outputTokenDetails/reasoningTokens", "reasoningTokens"],
});
