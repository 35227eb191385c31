/** Gemini's `generateContent` requests. The API takes each key in camel case or snake case. */
import { within, type Place } from "../../base/error";
import {
  findList,
  asArray,
  asObject,
  asString,
  dig,
  omit,
  stringifyJson,
  type JsonObject,
} from "../../base/json";
import type { MessageSink } from "../../transcript/builder";
import { textPart, type Content, type Part } from "../../transcript/parts";
import type { Role, Usage } from "../../transcript/transcript";
import { expectObject, readOpaque, readRole, asText } from "../shared/fields";
import { messageLines, type LogFormat } from "../format";
import { isRequest, oneByOne, readRequest } from "../request";
import { readTools } from "../shared/tools";
import { addUserMessage } from "../shared/user-message";
import { addThoughts, countsIn, usageReader } from "../shared/usage";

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

/** A bare list, a request, a saved chat, and a request logged beside its response. */
const LIST_PATHS = [[], ["contents"], ["history"], ["request", "contents"]];

export const geminiContents: LogFormat = {
  id: "gemini-contents",
  title: "Gemini",
  document: {
    recognises: (document) => findList(document, LIST_PATHS, isContent) !== undefined,

    read(document, builder, place) {
      if (isRequest("gemini", document))
        return readRequest("gemini", document, builder, place, oneByOne(readGeminiContent));
      const { list = [], path = [] } = findList(document, LIST_PATHS, isContent) ?? {};
      const body = asObject(dig(document, ...path.slice(0, -1))) ?? {};
      // The SDKs take the system prompt and tools inside `config`.
      const config = asObject(body.config) ?? body;
      const response = dig(document, "response");
      builder.model = asString(body.model ?? field(response, "modelVersion"));
      builder.tools = readTools(config, "gemini", place);
      if (config === body && path.at(-1) === "contents") {
        const content = ["contents", "systemInstruction", "system_instruction", "tools", "model"];
        builder.request = { dialect: "gemini", fields: omit(body, [...content, "response"]) };
      }
      const system = field(config, "systemInstruction");
      if (system) {
        const content = asObject(system) ?? { parts: [{ text: system }] };
        readGeminiContent({ ...content, role: "system" }, builder, place);
      }
      list.forEach((content, at) =>
        readGeminiContent(content, builder, within(place, ...path, at)),
      );

      const reply = asObject(dig(response, "candidates", 0, "content"));
      if (!reply) return;
      builder.add(
        { role: "assistant", parts: readGeminiParts(reply.parts), dialect: "gemini", place },
        { usage: readGeminiUsage(field(response, "usageMetadata")) },
      );
    },
  },
  lines: messageLines((record) => "role" in record && isContent(record), readGeminiContent),
};

export function readGeminiContent(value: unknown, builder: MessageSink, place: Place): void {
  const content = expectObject(value, place, "a content");
  const role = readRole({ role: "user", ...content }, ROLES, place);
  const draft = { parts: readGeminiParts(content.parts), dialect: "gemini", place } as const;
  if (role === "user") addUserMessage(builder, { ...draft, typed: true });
  else builder.add({ ...draft, role }, role === "assistant" ? {} : undefined);
}

/** The SDKs also take one part alone, and text as it is. */
export function readGeminiParts(parts: unknown): Part[] {
  return (asArray(parts) ?? (parts ? [parts] : [])).map(readPart);
}

function readPart(part: unknown): Part {
  if (typeof part === "string") return textPart(part);
  const raw = asObject(part) ?? {};
  const call = asObject(field(raw, "functionCall"));
  const response = asObject(field(raw, "functionResponse"));
  // Calls may have no id. Those of one name then pair with their responses by order.
  const idOf = ({ id, name }: JsonObject) => asText(id ?? name);
  if (call) {
    const args = stringifyJson(call.args ?? {});
    return { kind: "call", id: idOf(call), tool: asText(call.name), args, raw };
  }
  if (response) {
    const media = (asArray(response.parts) ?? []).map(readMedia);
    const content = [textPart(outputOf(response.response)), ...media];
    return { kind: "result", callId: idOf(response), tool: asString(response.name), content, raw };
  }
  if (typeof raw.text === "string")
    return { kind: raw.thought ? "reasoning" : "text", text: raw.text, raw };
  return readMedia(part);
}

function readMedia(part: unknown): Content {
  const [raw, media] = [asObject(part), field(part, "inlineData")];
  const mediaType = asText(field(media, "mimeType"));
  return mediaType.startsWith("image/")
    ? { kind: "image", url: `data:${mediaType};base64,${asText(dig(media, "data"))}`, raw }
    : readOpaque(part);
}

/** A response must be an object, so plain text comes wrapped as its `output`. */
function outputOf(response: unknown): string {
  const isWrapped = Object.keys(asObject(response) ?? {}).length === 1;
  return asText((isWrapped ? dig(response, "output") : undefined) ?? response);
}

const eitherCase = (key: string) => [key, snake(key)];

const readCounts = usageReader(
  {
    inputTokens: eitherCase("promptTokenCount"),
    cacheReadTokens: eitherCase("cachedContentTokenCount"),
    outputTokens: eitherCase("candidatesTokenCount"),
    reasoningTokens: eitherCase("thoughtsTokenCount"),
  },
  addThoughts,
);

export const readGeminiUsage = (usage: unknown) =>
  withToolInput(readCounts(usage), field(usage, "toolUsePromptTokenCount"));

/** What Google's own tools feed the model is billed as input, but is no part of the prompt. */
export function withToolInput(usage: Usage | undefined, count: unknown): Usage | undefined {
  const inputTokens = countsIn(count)();
  return usage && inputTokens ? { ...usage, inner: [{ inputTokens }] } : usage;
}
