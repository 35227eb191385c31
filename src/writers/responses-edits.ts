/** Edits to the items of OpenAI's Responses API, which keep each kind to the type that it is declared with. */
import { asArray, asObject, omit, tryParseJson, type JsonObject } from "../base/json";
import { argumentsKeyOf, outputKeyOf } from "../readers/openai/responses-items";
import {
  joinText,
  type CallPart,
  type Content,
  type Part,
  type ResultPart,
} from "../transcript/parts";
import type { Utterance } from "../transcript/transcript";
import type { PartEdit, RequestItem } from "./format";
import { patchBlocks } from "./patch";
import { asBlocks, contentOf, NO_OUTPUT, type ViewMessage } from "./view";

/** Whether it is an output that may be text, or a list of parts. */
export const takesParts = ({ type }: JsonObject) =>
  type === "function_call_output" || type === "custom_tool_call_output";

export const isReasoning = ({ type }: JsonObject) => type === "reasoning";

/** An item that keeps its id needs the reasoning before it, and only these can go without an id. */
export const mayLoseId = ({ type, role }: JsonObject) =>
  role !== undefined || /^(?:function|custom_tool)_call$/.test(String(type));

/** So reasoning stays with a tool that the provider ran, unless a secret was found in it. */
export function losesReasoning(
  { parts }: Pick<Utterance, "parts">,
  items: readonly JsonObject[],
): boolean {
  const reasoning = parts.filter(({ kind }) => kind === "reasoning");
  if (reasoning.length > 0) return reasoning.some(({ edited }) => edited);
  return items.some(isReasoning) && items.every((item) => isReasoning(item) || mayLoseId(item));
}

/** The edits are those of the whole message, which for a reply is several items. */
export function patchItem(
  item: JsonObject,
  edits: readonly PartEdit[],
  said: readonly Utterance[],
) {
  const [reply] = said;
  const dropsReasoning =
    reply && losesReasoning(reply, reply.items?.map(({ value }) => value) ?? []);
  if (dropsReasoning && isReasoning(item)) return undefined;

  const read = reply?.role === "assistant" ? partsReadFrom(item, reply) : undefined;
  const own = edits.filter(
    ({ from }) => from.kind !== "reasoning" && (!read || read.includes(from)),
  );
  const patched = own.length > 0 ? withEdits(item, own, said) : item;
  return patched && dropsReasoning && mayLoseId(item) ? omit(patched, ["id"]) : patched;
}

/** They are found by their place, since a reply's parts may be copies of those that its items list. */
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
  return patchBlocks(item, "content", { edits, said }, (part) =>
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

export function withOutput(item: JsonObject, result: ResultPart, asList = false): JsonObject {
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
export function withoutStrandedIds(items: readonly RequestItem[]): RequestItem[] {
  const reasons = items.some(({ value }) => isReasoning(value));
  let isStranded = false;
  return items.map((item) => {
    const { value, followsCut } = item;
    isStranded = (isStranded || followsCut) && !isReasoning(value) && value.role !== "user";
    const losesId = reasons && isStranded && value.type === "function_call";
    return losesId ? { ...item, value: omit(value, ["id"]) } : item;
  });
}

export function writeContent(content: readonly Content[], own: boolean): string | JsonObject[] {
  const [first] = content;
  if (!first || (content.length === 1 && first.kind === "text")) return first?.text ?? NO_OUTPUT;
  return content.map((part) => {
    if (own && part.raw) return part.raw;
    return part.kind === "image"
      ? { type: "input_image", image_url: part.url, detail: part.detail ?? "auto" }
      : { type: "input_text", text: part.text };
  });
}
