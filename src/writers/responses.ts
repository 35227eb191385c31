/** OpenAI Responses. An edit keeps each kind of item to the type that the API declares for it. */
import { asArray, asObject, asString, omit, tryParseJson, type JsonObject } from "../base/json";
import { argumentsKeyOf, outputKeyOf } from "../readers/openai/responses-items";
import {
  isCall,
  joinText,
  type CallPart,
  type Content,
  type Part,
  type ResultPart,
} from "../transcript/parts";
import { resultOf, type ToolDefinition, type Utterance } from "../transcript/transcript";
import type { PartEdit, RequestFormat, RequestItem } from "./format";
import { cacheFields, openAiMarks } from "./openai-cache";
import { patchBlocks } from "./patch";
import { inGroups, toolNamer, type NameOf } from "./tools";
import { asBlocks, contentOf, EMPTY_SCHEMA, NO_OUTPUT, type View, type ViewMessage } from "./view";

export function responsesFormat(view: View): RequestFormat {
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

/** Whether it is an output that may be text, or a list of parts. */
const takesParts = ({ type }: JsonObject) =>
  type === "function_call_output" || type === "custom_tool_call_output";

const isReasoning = ({ type }: JsonObject) => type === "reasoning";

/** An item that keeps its id needs the reasoning before it, and only these can go without an id. */
const mayLoseId = ({ type, role }: JsonObject) =>
  role !== undefined || /^(?:function|custom_tool)_call$/.test(String(type));

/** Reasoning stays beside an item that cannot lose its id, such as a tool that the provider ran, unless a secret was found in it. */
function losesReasoning(parts: readonly Part[], items: readonly JsonObject[]): boolean {
  const reasoning = parts.filter(({ kind }) => kind === "reasoning");
  if (reasoning.length > 0) return reasoning.some(({ edited }) => edited);
  return items.some(isReasoning) && items.every((item) => isReasoning(item) || mayLoseId(item));
}

/** The edits are those of the whole message, which for a reply is several items. */
function patchItem(item: JsonObject, edits: readonly PartEdit[], said: readonly Utterance[]) {
  const [reply] = said;
  const dropsReasoning =
    reply && losesReasoning(reply.parts, reply.items?.map(({ value }) => value) ?? []);
  if (dropsReasoning && isReasoning(item)) return undefined;

  const read = reply?.role === "assistant" ? partsReadFrom(item, reply) : undefined;
  const own = edits.filter(
    ({ from }) => from.kind !== "reasoning" && (!read || read.includes(from)),
  );
  const patched = own.length > 0 ? withEdits(item, own, said) : item;
  return patched && dropsReasoning && mayLoseId(item) ? omit(patched, ["id"]) : patched;
}

/** The parts are found by their place, since a reply's may be copies of those that its items list. */
function partsReadFrom(item: JsonObject, reply: ViewMessage): readonly Part[] {
  let start = 0;
  for (const { value, parts } of reply.items ?? []) {
    if (value === item) return (reply.original ?? reply).parts.slice(start, start + parts.length);
    start += parts.length;
  }
  return [];
}

function withEdits(item: JsonObject, edits: readonly PartEdit[], said: readonly Utterance[]) {
  const to = edits[0]?.to;
  if (to?.kind === "call") return withArguments(item, to);
  if (to?.kind === "result" && to.raw) return withOutput(item, to, Array.isArray(item.output));
  if (to?.kind === "text" && typeof item.content === "string") return { ...item, content: to.text };
  // A secret was taken out of the JSON of an item that we do not interpret.
  if (to?.kind === "text" && !item.content) return asObject(tryParseJson(to.text));
  const type = item.role === "assistant" ? "output_text" : "input_text";
  return patchBlocks(item, "content", edits, said, (part) =>
    part.kind === "text" && !part.raw
      ? { type, text: part.text, ...(item.role === "assistant" && { annotations: [] }) }
      : (part.raw ?? {}),
  );
}

function withArguments(call: JsonObject, { args, isFixed }: CallPart): JsonObject {
  const key = argumentsKeyOf(call);
  const isText = !isFixed || typeof call[key] === "string";
  return { ...call, [key]: isText ? args : (tryParseJson(args) ?? call[key]) };
}

function withOutput(item: JsonObject, result: ResultPart, asList = false): JsonObject {
  const key = outputKeyOf(item);
  const [given, content] = [item[key], contentOf([result])];
  if (takesParts(item)) {
    const written = writeContent(content, true);
    return { ...item, output: asList ? asBlocks(written, "input_text") : written };
  }
  if (typeof given !== "object" || !given) return { ...item, [key]: joinText(content) };
  if (item.type === "shell_call_output") {
    const printed = (at: number) => joinText(result.content.slice(at, at + 1));
    const output = asBlocks(given).map((chunk, at) => ({
      ...chunk,
      stdout: printed(at),
      stderr: "",
    }));
    return { ...item, output };
  }
  // Only the rules for tools change a result of any other shape, and they leave it JSON.
  const values = content.map((part) => part.raw ?? tryParseJson(joinText([part])));
  return { ...item, [key]: asArray(given) ? values : values[0] };
}

/** A reply may go on after a result. If the policy removed its start, the rest has lost its reasoning. */
function withoutStrandedIds(items: readonly RequestItem[]): RequestItem[] {
  const reasons = items.some(({ value }) => isReasoning(value));
  let isStranded = false;
  return items.map((item) => {
    const { value, followsCut } = item;
    isStranded = (isStranded || followsCut) && !isReasoning(value) && value.role !== "user";
    const losesId = reasons && isStranded && value.type === "function_call";
    return losesId ? { ...item, value: omit(value, ["id"]) } : item;
  });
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
  const dropsReasoning = losesReasoning(parts, recorded);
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
