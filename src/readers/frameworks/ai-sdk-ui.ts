/** The AI SDK's UI messages. Each is taken apart into the model messages that the SDK would send. */
import type { Place } from "../../base/error";
import { asArray, asObject, asString, dig, isObject, type JsonObject } from "../../base/json";
import type { TranscriptBuilder } from "../../transcript/builder";
import { aiSdk, readAiSdkMessage, readAiSdkSystem, readAiSdkUsage } from "./ai-sdk";
import { findEnvelope } from "../shared/envelope";
import {
  expectObject,
  readEach,
  readKeyword,
  readOpaque,
  asText,
  readTime,
} from "../shared/fields";
import { messageLines, type LogFormat } from "../format";

const isUiMessage = (message: unknown) =>
  dig(message, "role") !== undefined && typeof dig(message, "parts", 0, "type") === "string";

export const aiSdkUi: LogFormat = {
  id: aiSdk.id,
  title: aiSdk.title,
  document: {
    recognises: (document) => findEnvelope(document)?.list.some(isUiMessage) ?? false,
    read(document, builder, place) {
      const envelope = findEnvelope(document);
      builder.model = asString(envelope?.body.model);
      readAiSdkSystem(envelope?.body ?? {}, builder, place);
      readEach(envelope, builder, place, readMessage);
    },
  },
  lines: messageLines(isUiMessage, readMessage),
};

/** Sources and an application's own data are for the page, and are not sent. */
const isForPage = ({ type }: JsonObject) => /^(?:source|data-)/.test(asText(type));

function readMessage(value: unknown, builder: TranscriptBuilder, place: Place): void {
  const message = expectObject(value, place, "a message");
  const role = readKeyword(message.role);
  const metadata = asObject(message.metadata) ?? {};
  const parts = asArray(message.parts)?.filter(isObject) ?? [
    { type: "text", text: message.content },
  ];
  const [first, callsBefore] = [builder.messages.length, builder.cycles.length];
  builder.model = asString(metadata.model ?? metadata.modelId) ?? builder.model;

  // One assistant message holds every step of a turn.
  const steps: JsonObject[][] = [[]];
  for (const part of parts) {
    if (part.type === "step-start") steps.push([]);
    else if (!isForPage(part)) steps.at(-1)?.push(part);
  }
  for (const step of steps.filter(({ length }) => length > 0)) {
    const content = step.flatMap(asModelParts);
    const isResult = (part: JsonObject) => part.type === "tool-result" && !part.providerExecuted;
    readAiSdkMessage({ role, content: content.filter((part) => !isResult(part)) }, builder, place);
    readAiSdkMessage({ role: "tool", content: content.filter(isResult) }, builder, place);
  }
  const unsent = parts.filter(isForPage).map(readOpaque);
  if (unsent.length > 0) builder.add({ role: "user", parts: unsent, audience: [], place });

  const time = readTime(message.createdAt ?? metadata.createdAt);
  for (const added of builder.messages.slice(first)) added.time = time;
  // Applications store the total of a message, which is a call's own only if it made just one.
  const [call, ...others] = builder.cycles.slice(callsBefore);
  if (call && others.length === 0)
    call.usage = readAiSdkUsage(metadata.usage ?? metadata.totalUsage);
}

function asModelParts(part: JsonObject): JsonObject[] {
  const { type, text, mediaType, filename, url, providerMetadata: providerOptions } = part;
  if (type === "text" || type === "reasoning")
    return [{ type, text: text ?? part.reasoning, providerOptions }];
  if (type === "file") return [{ type, mediaType, filename, data: url ?? part.data }];
  if (type !== "dynamic-tool" && !asText(type).startsWith("tool-")) return [part];

  // Release 4 keeps the call one level down.
  const tool = asObject(part.toolInvocation) ?? part;
  if (tool.state === "input-streaming" || tool.state === "partial-call") return [];
  const { toolCallId, providerExecuted } = tool;
  const common = {
    toolCallId,
    toolName: tool.toolName ?? asText(type).slice("tool-".length),
    providerExecuted,
  };
  const input = tool.input ?? tool.rawInput ?? tool.args;
  const output = outputOf(tool);
  return [
    { type: "tool-call", ...common, input, providerOptions: tool.callProviderMetadata },
    ...(output ? [{ type: "tool-result", ...common, output }] : []),
  ];
}

function outputOf(tool: JsonObject): JsonObject | undefined {
  const { state, output, result, errorText, approval } = tool;
  if (state === "output-error") return { type: "error-text", value: errorText };
  if (state === "output-denied")
    return { type: "execution-denied", reason: dig(approval, "reason") };
  if (state !== "output-available" && state !== "result") return undefined;
  const value = output ?? result ?? null;
  return { type: typeof value === "string" ? "text" : "json", value };
}
