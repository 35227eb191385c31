/** The AI SDK's model messages. */
import { within, type Place } from "../base/error";
import { asArray, asObject, asString, dig, stringifyJson, type JsonObject } from "../base/json";
import type { MessageSink } from "../transcript/builder";
import { textPart, type Content, type Part } from "../transcript/parts";
import { findEnvelope, readEnvelope } from "./envelope";
import { expectObject, readOpaque, readRole, readText } from "./fields";
import type { Format } from "./format";
import { OPENAI_ROLES } from "./openai-message";
import { usageReader } from "./usage";

const hasOwnParts = (message: unknown) =>
  asArray(dig(message, "content"))?.some((part) => dig(part, "toolCallId") !== undefined) ?? false;

export const aiSdk: Format = {
  id: "ai-sdk",
  title: "AI SDK",
  document: {
    recognises: (document) => findEnvelope(document)?.list.some(hasOwnParts) ?? false,
    read(document, builder, place) {
      const { body, list, path } = readEnvelope(document, "ai-sdk", builder, place);
      if (typeof body.system === "string")
        readAiSdkMessage(
          { role: "system", content: body.system },
          builder,
          within(place, "system"),
        );
      list.forEach((message, index) =>
        readAiSdkMessage(message, builder, within(place, ...path, index)),
      );
    },
  },
  lines: {
    recognises: hasOwnParts,
    start: (builder) => ({ read: ({ value, place }) => readAiSdkMessage(value, builder, place) }),
  },
};

export function readAiSdkMessage(value: unknown, builder: MessageSink, place: Place): void {
  const raw = expectObject(value, place, "a message");
  const role = readRole(raw, OPENAI_ROLES, place);
  const draft = { dialect: "ai-sdk", raw, place } as const;
  const parts = asArray(raw.content)?.map((part) => readPart(part, role)) ?? [
    textPart(readText(raw.content)),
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
  if (raw.type === "reasoning") return { kind: "reasoning", text: readText(raw.text), raw };
  // A tool that the provider runs has its call and result inside the reply.
  if (raw.type === "tool-call" && !raw.providerExecuted) {
    return {
      kind: "call",
      id: readText(raw.toolCallId),
      tool: readText(raw.toolName),
      args: stringifyJson(raw.input ?? raw.args ?? {}),
      raw,
    };
  }
  if (raw.type !== "tool-result" || role !== "tool") return readContent(raw);
  const output = asObject(raw.output) ?? { value: raw.result };
  const listed = output.type === "content" ? asArray(output.value) : undefined;
  return {
    kind: "result",
    callId: readText(raw.toolCallId),
    tool: asString(raw.toolName),
    content: listed?.map((item) => readContent(asObject(item) ?? {})) ?? [
      textPart(readText(output.value ?? output.reason)),
    ],
    isError: readText(output.type).startsWith("error"),
    quotesPerson: output.type === "execution-denied",
    raw,
  };
}

function readContent(raw: JsonObject): Content {
  if (raw.type === "text") return { kind: "text", text: readText(raw.text), raw };
  const mediaType =
    asString(raw.mediaType) ?? (readText(raw.type).startsWith("image") ? "image/png" : "");
  const data = asString(raw.image ?? raw.data ?? raw.url);
  if (!data || !mediaType.startsWith("image/")) return readOpaque(raw);
  return {
    kind: "image",
    url: /^\w+:/.test(data) ? data : `data:${mediaType};base64,${data}`,
    raw,
  };
}

export const readAiSdkUsage = usageReader({
  inputTokens: ["inputTokens"],
  cacheReadTokens: ["inputTokenDetails/cacheReadTokens", "cachedInputTokens"],
  cacheWriteTokens: ["inputTokenDetails/cacheWriteTokens"],
  outputTokens: ["outputTokens"],
  reasoningTokens: ["outputTokenDetails/reasoningTokens", "reasoningTokens"],
});
