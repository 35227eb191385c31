/** Writes a view as an OpenAI Responses request. Items that came from that API are patched. */
import { asArray, asObject, asString, omit, type JsonObject } from "../base/json";
import {
  isCall,
  joinText,
  type CallPart,
  type Content,
  type ResultPart,
} from "../transcript/parts";
import { resultOf, type ToolDefinition, type Utterance } from "../transcript/transcript";
import { toolNamer, type NameOf } from "./names";
import { cacheFields, wantsMark, withMark } from "./openai-cache";
import { contentOf, EMPTY_SCHEMA, NO_OUTPUT, ownFields, type View } from "./view";

export function writeResponses(view: View): JsonObject {
  const nameOf = toolNamer(view.tools);
  const [first] = view.messages;
  // Recorded instructions have no item of their own.
  const hasInstructions = first?.role === "system" && first.dialect === "responses" && !first.raw;
  const input = view.messages.flatMap((message, at) => {
    if (at === 0 && hasInstructions) return [];
    if (message.role === "assistant") return writeReply(message, nameOf);
    const item = writeInput(message);
    const key = message.role === "tool" ? "output" : "content";
    return [{ ...item, [key]: withMark(item[key], wantsMark(view, at), "input_text") }];
  });
  return {
    model: view.model,
    // The view is the whole history, so none may be added from the provider's store.
    ...cacheFields(
      view,
      omit(ownFields(view, "responses"), ["previous_response_id", "conversation"]),
    ),
    ...(hasInstructions && { instructions: joinText(first.parts) }),
    input,
    ...(view.tools.length > 0 && { tools: writeTools(view.tools, nameOf) }),
  };
}

function writeInput(message: Utterance): JsonObject {
  const own = message.dialect === "responses";
  const result = message.role === "tool" ? resultOf(message) : undefined;
  if (result) return writeResult(result, own);
  if (own && message.raw && !message.edited) return message.raw;
  return { role: message.role, content: writeContent(contentOf(message.parts), own) };
}

function writeResult(result: ResultPart, own: boolean): JsonObject {
  const raw = own ? result.raw : undefined;
  const type =
    result.call?.raw?.type === "custom_tool_call"
      ? "custom_tool_call_output"
      : "function_call_output";
  const output = raw && !result.edited ? raw.output : writeContent(contentOf([result]), own);
  return { type, ...raw, call_id: result.call?.uniqueId ?? result.callId, output };
}

function writeContent(content: readonly Content[], own: boolean): string | JsonObject[] {
  const [first] = content;
  if (!first || (content.length === 1 && first.kind === "text")) return first?.text ?? NO_OUTPUT;
  return content.map((part) => {
    if (own && part.raw) return part.raw;
    return part.kind === "image"
      ? { type: "input_image", image_url: part.url, detail: part.detail ?? "auto" }
      : { type: "input_text", text: part.text };
  });
}

function writeReply({ dialect, raw, parts, edited }: Utterance, nameOf: NameOf): JsonObject[] {
  const calls = parts.filter(isCall);
  const recorded =
    dialect === "responses" ? asArray(raw?.items)?.map((item) => asObject(item) ?? {}) : undefined;
  // Text that was redacted is no longer what its recorded item says.
  if (!recorded || (edited && parts.some((part) => part.kind === "text" && !part.raw))) {
    const text = joinText(contentOf(parts));
    return [
      ...(text ? [{ role: "assistant", content: text }] : []),
      ...calls.map((call) => writeCall(call, undefined, nameOf)),
    ];
  }

  // Reasoning needs an item after it, and an item that keeps its id needs the reasoning before it.
  const isReasoning = ({ type }: JsonObject) => type === "reasoning";
  const lastSaid = recorded.findLastIndex((item) => !isReasoning(item));
  const keepsReasoning = parts.some(({ kind }) => kind === "reasoning");
  const dropsIds = !keepsReasoning && recorded.some(isReasoning);
  return recorded.flatMap((item, at) => {
    if (isReasoning(item)) return keepsReasoning && at < lastSaid ? [item] : [];
    const call = calls.find(({ raw }) => raw === item);
    const written = call ? writeCall(call, item, nameOf) : item;
    return [dropsIds ? omit(written, ["id"]) : written];
  });
}

function writeCall(
  { id, uniqueId = id, tool, args }: CallPart,
  raw: JsonObject | undefined,
  nameOf: NameOf,
): JsonObject {
  const { type = "function_call" } = raw ?? {};
  // Compatible servers give items ids that OpenAI would refuse, and the id is optional.
  const item = raw && !asString(raw.id)?.startsWith("fc") ? omit(raw, ["id"]) : raw;
  if (type === "function_call")
    return { ...item, type, call_id: uniqueId, name: nameOf(tool), arguments: args };
  return { ...raw, call_id: uniqueId, ...(type === "custom_tool_call" && { input: args }) };
}

function writeTools(tools: readonly ToolDefinition[], nameOf: NameOf): JsonObject[] {
  return tools.flatMap((tool, at) => {
    const { namespace } = tool;
    if (!namespace) return [writeTool(tool, nameOf)];
    if (namespace === tools[at - 1]?.namespace) return [];
    const members = tools.filter((other) => other.namespace === namespace);
    return [{ ...namespace, tools: members.map((member) => writeTool(member, nameOf)) }];
  });
}

function writeTool(
  { dialect, raw, name, description, parameters = EMPTY_SCHEMA }: ToolDefinition,
  nameOf: NameOf,
): JsonObject {
  if (dialect !== "responses")
    return { type: "function", name: nameOf(name), description, parameters, strict: false };
  return raw.type === "function" ? { ...raw, name: nameOf(name) } : raw;
}
