/** An agent's calls and results by tool, and what became of the values in the results. */
import { isObject, stringifyJson, type JsonObject } from "../../base/json";
import { rememberWeakly } from "../../base/remember";
import { excerpt } from "../../base/wording";
import { selectableIn } from "../../tools/select";
import { isCall, textOf, type CallPart, type ResultPart } from "../../transcript/parts";
import { resultOf, type Message, type ToolDefinition } from "../../transcript/transcript";
import { spacedTextOf } from "../findings/values";

export interface ToolUse {
  readonly calls: { part: CallPart; message: Message }[];
  readonly results: { part: ResultPart; message: Message }[];
}

export function usesByTool(messages: readonly Message[], agent: string): Map<string, ToolUse> {
  const uses = new Map<string, ToolUse>();
  const useOf = (tool = "") =>
    uses.get(tool) ?? uses.set(tool, { calls: [], results: [] }).get(tool);
  for (const message of messages.filter(({ author }) => author === agent)) {
    for (const part of message.parts.filter(isCall))
      useOf(part.tool)?.calls.push({ part, message });
    const part = resultOf(message);
    if (part) useOf(part.tool)?.results.push({ part, message });
  }
  return uses;
}

/** The tools that were used, and then those that were only on offer. */
export const toolNamesIn = (
  uses: ReadonlyMap<string, ToolUse>,
  definitions: readonly ToolDefinition[],
) => [...new Set([...uses.keys(), ...definitions.map(({ name }) => name)])];

const wordsIn = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];

/** For each word in a reply or its calls, the last message that has it. */
const lastMentions = rememberWeakly((messages: readonly Message[]) => {
  const last = new Map<string, number>();
  for (const { role, parts, index } of messages) {
    if (role !== "assistant") continue;
    for (const part of parts) for (const word of wordsIn(spacedTextOf(part))) last.set(word, index);
  }
  return last;
});

/** One place in a tool's JSON results, with every item of a list taken as the same place. */
export interface ResultField {
  /** A JSONPath. */
  path: string;
  example: string;
  /** All the words of one of its values come up in a later reply or call. This is a heuristic. */
  isUsedLater: boolean;
}

/** Keys that are data, such as ids, rather than the names of fields. */
const isMap = (value: object) => Object.keys(value).every((key) => /\d{3}/.test(key));

const segmentOf = (key: string) =>
  /^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;

export function fieldsOf(
  results: ToolUse["results"],
  messages: readonly Message[],
  shape = (text: string) => text,
): ResultField[] {
  const mentions = lastMentions(messages);
  const fields = new Map<string, ResultField>();
  function visit(value: unknown, path: string, at: number, key?: string): void {
    if (Array.isArray(value)) return value.forEach((item) => visit(item, `${path}[*]`, at));
    if (isObject(value)) {
      const wild = isMap(value);
      return Object.entries(value).forEach(([name, each]) =>
        visit(each, path + (wild ? ".*" : segmentOf(name)), at, wild ? name : undefined),
      );
    }
    const field = fields.get(path) ?? {
      path,
      example: excerpt(stringifyJson(value), 60),
      isUsedLater: false,
    };
    const isMentioned = (text: string) =>
      wordsIn(text).length > 0 && wordsIn(text).every((word) => (mentions.get(word) ?? -1) > at);
    field.isUsedLater ||= isMentioned(String(value)) || isMentioned(key ?? "");
    fields.set(path, field);
  }
  for (const { part, message } of results) {
    const value = part.isError ? undefined : selectableIn(shape(textOf(part)));
    if (value !== undefined) visit(value, "$", message.index);
  }
  return [...fields.values()];
}

/** Each argument that every call has, with the same value. */
export function constantArguments([first, ...rest]: readonly (JsonObject | undefined)[]) {
  return Object.entries(first ?? {}).filter(
    ([name, value]) =>
      typeof value !== "object" &&
      typeof value !== "bigint" &&
      rest.every((args) => args?.[name] === value),
  );
}
