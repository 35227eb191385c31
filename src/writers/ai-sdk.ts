/** The AI SDK's model messages. */
import { dig, isObject, omit, type JsonObject } from "../base/json";
import { withField } from "../readers/request";
import {
  embedded,
  isBlank,
  joinText,
  type CallPart,
  type Content,
  type ResultPart,
} from "../transcript/parts";
import type { Utterance } from "../transcript/transcript";
import type { RequestFormat, MarkStyle, WrittenPart } from "./format";
import { patchBlocks } from "./patch";
import { toolNamer, type NameOf } from "./tools";
import {
  argumentsOf,
  asBlocks,
  cacheControl,
  contentOf,
  EMPTY_SCHEMA,
  isCallers,
  partsToWrite,
  spokenContent,
  type View,
} from "./view";

export function aiSdkFormat(view: View): RequestFormat {
  const nameOf = toolNamer(view, "ai-sdk");
  const keepsTools = isCallers(view, "ai-sdk");
  return {
    compose(message) {
      const raw = message.dialect === "ai-sdk" ? message.raw : undefined;
      const isPlain =
        message.role === "system" || (typeof raw?.content === "string" && message.role !== "tool");
      const content = isPlain ? joinText(contentOf(message.parts)) : writeParts(message, nameOf);
      return content.length > 0 ? [{ ...raw, role: message.role, content }] : [];
    },
    patch(item, edits, said) {
      const patched = patchBlocks(item, "content", edits, said, patchPart);
      if (item.role !== "assistant" || !Array.isArray(patched?.content)) return patched;
      return { ...patched, content: asBlocks(patched.content).map(withoutItemId) };
    },
    prompt: ([item]) =>
      asBlocks(item?.content)
        .map(({ text }) => text)
        .join("\n"),
    // The results of one reply were one message, and become one again.
    join: (first, second) =>
      first.role === "tool" && second.role === "tool" && !dig(first, ...MARK_PATH)
        ? { ...second, content: [...asBlocks(first.content), ...asBlocks(second.content)] }
        : undefined,
    tools: (tools) =>
      Object.fromEntries(
        tools.map(({ dialect, raw, name, description, parameters = EMPTY_SCHEMA }) => [
          nameOf(name),
          keepsTools && dialect === "ai-sdk" && raw.inputSchema
            ? omit(raw, ["name"])
            : { description, inputSchema: parameters },
        ]),
      ),
    fields: (own) => ({ model: view.model, ...own }),
    marks: view.cache?.kind === "blocks" ? MARKS : undefined,
  };
}

const MARK_PATH = ["providerOptions", "anthropic", "cacheControl"];

const MARKS: MarkStyle = {
  key: "cacheControl",
  limit: 4,
  room: 4,
  marksEnd: false,
  marksFields: false,
  mark: cacheControl,
  put(item, mark, block) {
    if (block === undefined) return withField(item, MARK_PATH, mark);
    const parts = asBlocks(item.content);
    return { ...item, content: parts.with(block, withField(parts[block] ?? {}, MARK_PATH, mark)) };
  },
};

function patchPart(part: WrittenPart): JsonObject {
  if (part.kind === "call") return { ...part.raw, input: argumentsOf(part) };
  if (part.kind !== "result") return writeContent(part, true);
  if (dig(part.raw, "output", "type") !== "content")
    return { ...part.raw, output: writeOutput(part) };
  const value = spokenContent(part).map((each) => writeContent(each, true));
  return { ...part.raw, output: { type: "content", value } };
}

function writeParts(message: Utterance, nameOf: NameOf): JsonObject[] {
  const own = message.dialect === "ai-sdk";
  const written = partsToWrite(message).flatMap<JsonObject>((part) => {
    const raw = own ? part.raw : undefined;
    if (part.kind === "call") return writeCall(part, raw, nameOf);
    if (part.kind === "result") return writeResult(part, raw, nameOf);
    if (part.kind === "reasoning") return raw ?? [];
    return isBlank(part) ? [] : writeContent(part, own);
  });
  return message.edited && message.role === "assistant" ? written.map(withoutItemId) : written;
}

/** With its id, OpenAI would use its stored copy of an edited item, and want the reasoning before it. */
function withoutItemId(part: JsonObject): JsonObject {
  if (!isObject(dig(part, "providerOptions", "openai")) || part.type === "reasoning") return part;
  return withField(part, ["providerOptions", "openai", "itemId"], undefined);
}

function writeContent(part: Content, own: boolean): JsonObject {
  if (own && part.raw) return part.raw;
  return part.kind === "image"
    ? { type: "image", image: part.url }
    : { type: "text", text: part.text };
}

function writeCall(call: CallPart, raw: JsonObject | undefined, nameOf: NameOf): JsonObject {
  const input = (!call.edited && raw?.input) || argumentsOf(call);
  const toolName = nameOf(call.tool);
  return { ...raw, type: "tool-call", toolCallId: call.uniqueId, toolName, input };
}

function writeResult(result: ResultPart, raw: JsonObject | undefined, nameOf: NameOf): JsonObject {
  const output = (!result.edited && raw?.output) || writeOutput(result);
  const toolName = nameOf(result.tool ?? "");
  return { ...raw, type: "tool-result", toolCallId: result.call?.uniqueId, toolName, output };
}

function writeOutput(result: ResultPart): JsonObject {
  const content = spokenContent(result);
  if (content.every(({ kind }) => kind !== "image"))
    return { type: result.isError ? "error-text" : "text", value: joinText(content) };
  const value = content.map((part) => {
    if (part.kind !== "image") return { type: "text", text: part.text };
    const image = embedded(part);
    return image ? { type: "image-data", ...image } : { type: "image-url", url: part.url };
  });
  return { type: "content", value };
}
