/** Anthropic Messages. */
import { asArray, asObject, omit, type JsonObject } from "../base/json";
import {
  embedded,
  isBlank,
  type CallPart,
  type Content,
  type ResultPart,
} from "../transcript/parts";
import type { ToolDefinition, Utterance } from "../transcript/transcript";
import type { RequestFormat, MarkStyle, RequestItem, WrittenPart } from "./format";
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
  type View,
} from "./view";

/** The API requires a limit. Every current model allows this one. */
export const DEFAULT_MAX_TOKENS = 4096;

export function anthropicFormat(view: View): RequestFormat {
  const nameOf = toolNamer(view, "anthropic");
  let lastRole: string | undefined;
  return {
    compose(message, at) {
      const blocks = writeBlocks(message, nameOf);
      if (blocks.length === 0) return [];
      const isPlain = message.dialect === "anthropic" && message.parts.every(({ raw }) => !raw);
      const content = (isPlain && blocks.length === 1 && blocks[0]?.text) || blocks;
      if (message.role === "system") return [{ role: "system", content }];
      lastRole = message.role === "assistant" ? "assistant" : roleOfInput(view, at, lastRole);
      return [{ role: lastRole, content }];
    },
    patch: (item, edits, said) => patchBlocks(item, "content", edits, said, patchBlock),
    isPrompt: ({ at, messages }, leads) =>
      messages[0]?.role === "system" &&
      (at === undefined || (at === "appended" && (leads || !view.takesLaterSystem))),
    prompt: (items) =>
      items.length === 1 ? items[0]?.content : items.flatMap(({ content }) => asBlocks(content)),
    arrange: withSystemBeforeReplies,
    join: (first, second) =>
      first.role === second.role && [first, second].every(isPlainTurn)
        ? { ...first, content: [...asBlocks(first.content), ...asBlocks(second.content)] }
        : undefined,
    tools: (tools) => tools.map((tool) => writeTool(tool, nameOf)),
    fields: (own) => ({
      model: view.model,
      max_tokens: DEFAULT_MAX_TOKENS,
      ...(isCallers(view, "anthropic") ? own : omit(own, ["cache_control"])),
    }),
    marks: MARKS,
  };
}

/** Any other field, such as `clear_at`, is about that turn alone. */
const isPlainTurn = (turn: JsonObject) => Object.keys(turn).length === 2;

/** A system message that was sent within the conversation must follow the user's, and precede a reply. */
function roleOfInput({ messages }: View, at: number, before: string | undefined): string {
  const isSystem = (message?: Utterance) =>
    message?.dialect === "anthropic" && message.raw?.role === "system";
  let end = at;
  while (isSystem(messages[end])) end++;
  const isInPlace = before && before !== "assistant" && messages[end]?.role !== "user";
  return end > at && isInPlace ? "system" : "user";
}

/** A system message of the caller's is held back until the next reply, which it must precede. */
function withSystemBeforeReplies(items: readonly RequestItem[]): RequestItem[] {
  const [arranged, waiting]: [RequestItem[], RequestItem[]] = [[], []];
  for (const item of items) {
    const { role } = item.value;
    if (role === "assistant" && arranged.at(-1)?.value.role === "user")
      arranged.push(...waiting.splice(0));
    (role === "system" && item.at !== undefined ? waiting : arranged).push(item);
  }
  return [...arranged, ...waiting];
}

/** Thinking cannot carry a breakpoint, and a block that we do not know may not. */
const TAKES_MARK =
  /^(?:text|image|document|search_result|container_upload|compaction)$|tool_(?:use|result|addition|removal)$/;

const MARKS: MarkStyle = {
  key: "cache_control",
  limit: 4,
  room: 4,
  marksEnd: false,
  marksFields: true,
  mark: cacheControl,
  put(item, cache_control, block) {
    // A definition that is not loaded is no part of the prompt.
    if (!("role" in item)) return item.defer_loading ? undefined : { ...item, cache_control };
    const blocks = item.clear_at ? [] : asBlocks(item.content);
    const at = block ?? blocks.findLastIndex(({ type }) => TAKES_MARK.test(String(type)));
    if (!blocks[at]) return undefined;
    return { ...item, content: blocks.with(at, { ...blocks[at], cache_control }) };
  },
};

function patchBlock(part: WrittenPart): JsonObject {
  if (part.kind === "call") return { ...part.raw, input: argumentsOf(part) };
  if (part.kind !== "result") return writeContent(part, true);
  const { content } = writeResult(part, true);
  const block = { ...part.raw, ...(part.isError && { is_error: true }) };
  return { ...block, content: asArray(part.raw?.content) ? asBlocks(content) : content };
}

function writeBlocks(message: Utterance, nameOf: NameOf): JsonObject[] {
  const own = message.dialect === "anthropic";
  return partsToWrite(message).flatMap<JsonObject>((part) => {
    if (part.kind === "call") return writeCall(part, own, nameOf(part.tool));
    if (part.kind === "result") return writeResult(part, own);
    // Only the provider's own signed block is accepted back.
    if (part.kind === "reasoning")
      return own && (part.raw?.signature || part.raw?.data) ? part.raw : [];
    return isBlank(part) ? [] : writeContent(part, own);
  });
}

function writeContent(part: Content, own: boolean): JsonObject {
  if (own && part.raw) return part.raw;
  if (part.kind !== "image") return { type: "text", text: part.text };
  const image = embedded(part);
  const source = image
    ? { type: "base64", media_type: image.mediaType, data: image.data }
    : { type: "url", url: part.url };
  return { type: "image", source };
}

function writeCall(call: CallPart, own: boolean, name: string): JsonObject {
  const raw = own ? call.raw : undefined;
  const input = (!call.edited && asObject(raw?.input)) || argumentsOf(call);
  return { ...raw, type: "tool_use", id: call.uniqueId ?? call.id, name, input };
}

function writeResult(result: ResultPart, own: boolean): JsonObject {
  // Cline adds the tool's name, which the API would refuse.
  const raw = own && result.raw ? omit(result.raw, ["name"]) : undefined;
  const block = {
    ...raw,
    type: "tool_result",
    tool_use_id: result.call?.uniqueId ?? result.callId,
  };
  const content = contentOf([result]);
  const [first] = content;
  if (!first) return raw?.content === "" ? block : omit(block, ["content"]);
  const plain = content.length === 1 && first.kind === "text" && !(own && first.raw);
  return { ...block, content: plain ? first.text : content.map((part) => writeContent(part, own)) };
}

function writeTool(tool: ToolDefinition, nameOf: NameOf): JsonObject {
  const name = nameOf(tool.name);
  if (tool.dialect === "anthropic") return name === tool.name ? tool.raw : { ...tool.raw, name };
  return {
    name,
    description: tool.description,
    input_schema: { ...EMPTY_SCHEMA, ...tool.parameters },
  };
}
