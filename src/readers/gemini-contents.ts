/** Gemini's `generateContent` requests. The API takes each key in camel case or snake case. */
import { within, type Place } from "../base/error";
import {
  asArray,
  asNumber,
  asObject,
  asString,
  dig,
  omit,
  stringifyJson,
  type JsonObject,
} from "../base/json";
import type { MessageSink } from "../transcript/builder";
import { textPart, type Part } from "../transcript/parts";
import type { Role, Usage } from "../transcript/transcript";
import { expectObject, readOpaque, readRole, readText } from "./fields";
import type { Format } from "./format";
import { readTools } from "./tools";
import { addUserMessage } from "./user-message";

const ROLES = new Map<string, Role>([
  ["user", "user"],
  ["model", "assistant"],
  ["function", "user"],
  ["system", "system"],
]);

const snake = (key: string) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const field = (value: unknown, key: string) => dig(value, key) ?? dig(value, snake(key));

/** The AI SDK's UI messages have `parts` too, but each of theirs has a type. */
const isContent = (value: unknown) =>
  asArray(dig(value, "parts"))?.every((part) => dig(part, "type") === undefined) ?? false;

export const geminiContents: Format = {
  id: "gemini-contents",
  title: "Gemini",
  document: {
    recognises: (document) =>
      asArray(dig(document, "contents") ?? document)?.some(isContent) ?? false,

    read(document, builder, place) {
      const body = asObject(document) ?? {};
      const system = field(body, "systemInstruction");
      builder.model = asString(body.model);
      builder.tools = readTools(body, "gemini", place);
      builder.request = {
        dialect: "gemini",
        fields: omit(body, [
          "contents",
          "systemInstruction",
          "system_instruction",
          "tools",
          "model",
        ]),
      };
      if (system)
        readGeminiContent(
          { ...(asObject(system) ?? { parts: [{ text: system }] }), role: "system" },
          builder,
          place,
        );
      const list = body.contents ? within(place, "contents") : place;
      asArray(body.contents ?? document)?.forEach((content, index) =>
        readGeminiContent(content, builder, within(list, index)),
      );
    },
  },
};

export function readGeminiContent(value: unknown, builder: MessageSink, place: Place): void {
  const content = expectObject(value, place, "a content");
  const role = readRole({ role: "user", ...content }, ROLES, place);
  const draft = {
    parts: (asArray(content.parts) ?? []).map(readPart),
    dialect: "gemini",
    place,
  } as const;
  if (role === "user") addUserMessage(builder, { ...draft, typed: true });
  else builder.add({ ...draft, role }, role === "assistant" ? {} : undefined);
}

function readPart(part: unknown): Part {
  const raw = asObject(part) ?? {};
  const call = asObject(field(raw, "functionCall"));
  const response = asObject(field(raw, "functionResponse"));
  const media = field(raw, "inlineData");
  // Calls may have no id. Those of one name then pair with their responses by order.
  const idOf = ({ id, name }: JsonObject) => readText(id ?? name);
  if (call)
    return {
      kind: "call",
      id: idOf(call),
      tool: readText(call.name),
      args: stringifyJson(call.args ?? {}),
      raw,
    };
  if (response)
    return {
      kind: "result",
      callId: idOf(response),
      tool: asString(response.name),
      content: [textPart(outputOf(response.response))],
      raw,
    };
  if (typeof raw.text === "string")
    return { kind: raw.thought ? "reasoning" : "text", text: raw.text, raw };
  const mediaType = readText(field(media, "mimeType"));
  return mediaType.startsWith("image/")
    ? { kind: "image", url: `data:${mediaType};base64,${readText(dig(media, "data"))}`, raw }
    : readOpaque(part);
}

/** A response must be an object, so plain text comes wrapped as its `output`. */
function outputOf(response: unknown): string {
  const isWrapped = Object.keys(asObject(response) ?? {}).length === 1;
  return readText((isWrapped ? dig(response, "output") : undefined) ?? response);
}

export function readGeminiUsage(usage: unknown): Usage | undefined {
  const number = (key: string) => asNumber(field(usage, key));
  const inputTokens = number("promptTokenCount");
  if (!inputTokens) return undefined;
  const reasoningTokens = number("thoughtsTokenCount");
  const outputTokens = (number("candidatesTokenCount") ?? 0) + (reasoningTokens ?? 0);
  return {
    inputTokens,
    cacheReadTokens: number("cachedContentTokenCount") ?? 0,
    outputTokens,
    reasoningTokens,
  };
}
