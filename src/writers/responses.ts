/** OpenAI Responses. */
import { asArray, asObject, asString, omit, type JsonObject } from "../base/json";
import { isCall, joinText, type CallPart, type ResultPart } from "../transcript/parts";
import { resultOf, type ToolDefinition, type Utterance } from "../transcript/transcript";
import type { Spelling } from "./format";
import { toolNamer, type NameOf } from "./names";
import { cacheFields, openAiMarks } from "./openai-cache";
import {
  isReasoning,
  losesReasoning,
  mayLoseId,
  patchItem,
  takesParts,
  withoutStrandedIds,
  withOutput,
  writeContent,
} from "./responses-edits";
import { inGroups } from "./tools";
import { contentOf, EMPTY_SCHEMA, type View } from "./view";

export function responsesFormat(view: View): Spelling {
  const nameOf = toolNamer(view, "responses");
  // Recorded instructions have no item of their own.
  const isInstructions = (message: Utterance | undefined) =>
    message === view.messages[0] &&
    message?.role === "system" &&
    message.dialect === "responses" &&
    !message.raw;
  return {
    compose(message) {
      if (message.role === "assistant") return writeReply(message, nameOf);
      return [isInstructions(message) ? { content: joinText(message.parts) } : writeInput(message)];
    },
    patch: patchItem,
    isPrompt: ({ messages }) => isInstructions(messages[0]),
    prompt: ([item]) => item?.content,
    arrange: withoutStrandedIds,
    tools: (tools) =>
      inGroups(
        tools,
        (tool) => writeTool(tool, nameOf),
        ({ dialect, group }) => (dialect === "responses" ? group : undefined),
      ),
    fields: (own) => ({
      model: view.model,
      // The view is the whole history, so none may be added from the provider's store.
      ...cacheFields(view, omit(own, ["previous_response_id", "conversation"])),
    }),
    marks: openAiMarks(view, "input_text", (item) => {
      if (takesParts(item)) return "output";
      return item.role && item.role !== "assistant" ? "content" : undefined;
    }),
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
  const item = { type, ...raw, call_id: result.call?.uniqueId ?? result.callId };
  if (!raw) return { ...item, output: writeContent(contentOf([result]), own) };
  return result.edited ? withOutput(item, result) : item;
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
  const lastSaid = recorded.findLastIndex((item) => !isReasoning(item));
  const dropsReasoning = losesReasoning({ parts }, recorded);
  return recorded.flatMap((item, at) => {
    if (isReasoning(item)) return !dropsReasoning && at < lastSaid ? [item] : [];
    const call = calls.find(({ raw }) => raw === item);
    const written = call ? writeCall(call, item, nameOf) : item;
    return [dropsReasoning && mayLoseId(item) ? omit(written, ["id"]) : written];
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

function writeTool(
  { dialect, raw, name, description, parameters = EMPTY_SCHEMA }: ToolDefinition,
  nameOf: NameOf,
): JsonObject {
  if (dialect !== "responses")
    return { type: "function", name: nameOf(name), description, parameters, strict: false };
  return raw.type === "function" ? { ...raw, name: nameOf(name) } : raw;
}
