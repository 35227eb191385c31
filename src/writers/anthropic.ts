/** Writes a view as an Anthropic Messages request. Blocks that came from Anthropic are patched. */
import { asArray, asObject, isObject, omit, type JsonObject } from "../base/json";
import {
  embedded,
  isBlank,
  type CallPart,
  type Content,
  type Part,
  type ResultPart,
} from "../transcript/parts";
import type { ToolDefinition, Utterance } from "../transcript/transcript";
import { toolNamer } from "./names";
import {
  argumentsOf,
  cacheControl,
  contentOf,
  EMPTY_SCHEMA,
  ownFields,
  spokenContent,
  type View,
} from "./view";

/** The API requires a limit. Every current model allows this one. */
const DEFAULT_MAX_TOKENS = 4096;

interface Turn {
  role: "user" | "assistant" | "system";
  content: JsonObject[];
  /** It was recorded as a plain string, and can be sent as one. */
  plain: boolean;
}

export function writeAnthropic(view: View): JsonObject {
  const nameOf = toolNamer(view.tools);
  const system: Turn = { role: "user", content: [], plain: true };
  const turns: Turn[] = [];
  const tools = view.tools.map((tool) => unmarked(writeTool(tool, nameOf)));
  const { afterSystem = false, after = [] } = view.cache ?? {};
  const cache_control = cacheControl(view);

  /** Thinking cannot carry a breakpoint, so it goes on the last block that can. */
  const mark = (blocks: JsonObject[] = []) => {
    const at = blocks.findLastIndex(
      ({ type }) => type !== "thinking" && type !== "redacted_thinking",
    );
    if (at >= 0) blocks[at] = { ...blocks[at], cache_control };
  };

  for (const [at, message] of view.messages.entries()) {
    const blocks = writeBlocks(message, nameOf).map(unmarked);
    if (after.includes(at)) mark(blocks.length > 0 ? blocks : turns.at(-1)?.content);
    if (blocks.length === 0) continue;
    const role = message.role === "assistant" ? "assistant" : roleOfInput(view, at, turns.at(-1));
    let turn = message.role === "system" ? system : turns.at(-1);
    if (turn !== system && turn?.role !== role)
      turns.push((turn = { role, content: [], plain: true }));
    turn.content.push(...blocks);
    turn.plain &&= message.dialect === "anthropic" && message.parts.every(({ raw }) => !raw);
  }
  if (afterSystem) mark(system.content.length > 0 ? system.content : tools);

  return {
    model: view.model,
    max_tokens: DEFAULT_MAX_TOKENS,
    ...omit(ownFields(view, "anthropic"), ["cache_control"]),
    ...(system.content.length > 0 && { system: contentOfTurn(system) }),
    messages: turns.map((turn) => ({ role: turn.role, content: contentOfTurn(turn) })),
    ...(tools.length > 0 && { tools }),
  };
}

/** A system message that was sent within the conversation must follow the user's, and precede a reply. */
function roleOfInput({ messages }: View, at: number, before: Turn | undefined): Turn["role"] {
  const isSystem = (message?: Utterance) =>
    message?.dialect === "anthropic" && message.raw?.role === "system";
  let end = at;
  while (isSystem(messages[end])) end++;
  const isInPlace = before && before.role !== "assistant" && messages[end]?.role !== "user";
  return end > at && isInPlace ? "system" : "user";
}

function contentOfTurn({ plain, content }: Turn): unknown {
  return plain && content.length === 1 && !content[0]?.cache_control ? content[0]?.text : content;
}

/** The policy places the breakpoints, and a request may have only four, so recorded ones go. */
function unmarked(block: JsonObject): JsonObject {
  const inner = asArray(block.content)?.map((part) => (isObject(part) ? unmarked(part) : part));
  return omit(inner ? { ...block, content: inner } : block, ["cache_control"]);
}

function writeBlocks(
  { role, parts, dialect }: Utterance,
  nameOf: (tool: string) => string,
): JsonObject[] {
  const own = dialect === "anthropic";
  return parts.flatMap((part: Part): JsonObject[] => {
    switch (part.kind) {
      case "call":
        return [writeCall(part, own, nameOf(part.tool))];
      case "result":
        return role === "tool"
          ? [writeResult(part, own)]
          : spokenContent(part).map((each) => writeContent(each, own));
      case "reasoning":
        // Only the provider's own signed block is accepted back.
        return own && (part.raw?.signature || part.raw?.data) ? [part.raw] : [];
      default:
        return isBlank(part) ? [] : [writeContent(part, own)];
    }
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
  const raw = own ? result.raw : undefined;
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

function writeTool(tool: ToolDefinition, nameOf: (tool: string) => string): JsonObject {
  const name = nameOf(tool.name);
  if (tool.dialect === "anthropic") return name === tool.name ? tool.raw : { ...tool.raw, name };
  return {
    name,
    description: tool.description,
    input_schema: { ...EMPTY_SCHEMA, ...tool.parameters },
  };
}
