/**
 * Content as frameworks and tracers store it: whichever provider's blocks passed through, or their
 * own near copies of those. None of it is in a form that a provider takes, so none is kept as raw.
 */
import { asArray, asObject, asString, dig, type JsonObject } from "../../base/json";
import {
  textPart,
  type CallPart,
  type Content,
  type Part,
  type ResultPart,
} from "../../transcript/parts";
import { readContentWith, readKeyword, readOpaque, asText } from "./fields";

const CALL_TYPES = /^(?:tool[_-]?call|tool_use|function_call)$/;
const RESULT_TYPES = /^(?:tool_call_response|tool[_-]result)$/;
const REASONING_TYPES = /^(?:reasoning|reasoning_content|(?:redacted_)?thinking)$/;

export function readLooseParts(content: unknown): Part[] {
  return asArray(content)?.map(readPart) ?? readLooseContent(content);
}

export function readLooseContent(content: unknown): Content[] {
  return content === "" ? [] : readContentWith(readBlock, content);
}

/** A call without an id goes by its tool's name, and so pairs by order. */
function readLooseCall(value: unknown): CallPart {
  const call = asObject(value) ?? {};
  const target = asObject(call.function) ?? call;
  const tool = asText(target.name ?? target.function_name ?? target.toolName);
  return {
    kind: "call",
    id: asText(callIdOf(call) ?? tool),
    tool,
    args: asText(target.arguments ?? target.args ?? target.input ?? {}),
  };
}

export const readLooseCalls = (calls: unknown) => asArray(calls)?.map(readLooseCall) ?? [];

export const readLooseResult = (
  callId: unknown,
  content: unknown,
  tool?: unknown,
  isError?: boolean,
): ResultPart => ({
  kind: "result",
  callId: asText(callId),
  tool: asString(tool),
  content: readLooseContent(content),
  isError,
});

export const reasoningParts = (text: unknown): Part[] =>
  typeof text === "string" && text ? [{ kind: "reasoning", text }] : [];

const callIdOf = (block: JsonObject) =>
  block.tool_call_id ?? block.toolCallId ?? block.tool_use_id ?? block.call_id ?? block.id;

function readPart(value: unknown): Part {
  const block = asObject(value) ?? {};
  const type = readKeyword(block.type);
  const call = block.function_call ?? block.functionCall ?? (CALL_TYPES.test(type) && block);
  if (call) return readLooseCall(call);

  const result = asObject(
    block.function_response ?? block.functionResponse ?? (RESULT_TYPES.test(type) && block),
  );
  if (result) {
    const tool = asString(result.name ?? result.toolName);
    const content = result.response ?? result.result ?? result.content ?? result.output;
    return readLooseResult(callIdOf(result) ?? tool, content, tool);
  }

  if (!REASONING_TYPES.test(type) && block.thought !== true) return readBlock(value);
  const summary = asArray(block.summary)?.map((piece) => asText(dig(piece, "text")));
  const text = block.thinking ?? block.reasoning ?? block.text ?? block.content;
  return { kind: "reasoning", text: summary?.join("\n") ?? asText(text) };
}

function readBlock(value: unknown): Content {
  const block = asObject(value) ?? {};
  const isText = /^(?:|(?:input_|output_)?text)$/.test(readKeyword(block.type));
  const text = asString(value) ?? (isText ? asString(block.text ?? block.content) : undefined);
  // An object with no type is text only if it has nothing else, as a search result would.
  if (text !== undefined && (block.type || Object.keys(block).length <= 1 || block.text))
    return textPart(text);
  const url = imageUrlOf(block);
  return url ? { kind: "image", url } : { ...readOpaque(value), raw: undefined };
}

function imageUrlOf(block: JsonObject): string | undefined {
  const source = asObject(block.source ?? block.image_url ?? block.imageUrl) ?? block;
  const mediaType = asString(source.media_type ?? source.mime_type ?? source.mimeType);
  if (!/image/.test(asText(block.type ?? "") + asText(block.modality) + (mediaType ?? "")))
    return undefined;
  const data = asString(source.data ?? source.base64 ?? source.content);
  return data
    ? `data:${mediaType ?? "image/png"};base64,${data}`
    : asString(source.url ?? source.uri ?? source.path ?? block.image_url);
}
