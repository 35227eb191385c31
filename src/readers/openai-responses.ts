/** OpenAI's Responses API: a flat list of items, in which an unbroken run of the model's is one call. */
import { within, type JsonPath, type Place } from "../base/error";
import { asArray, asNumber, asObject, asString, dig, omit, type JsonObject } from "../base/json";
import type { Added, MessageSink } from "../transcript/builder";
import { textPart, type Content, type Part } from "../transcript/parts";
import type { Usage } from "../transcript/transcript";
import { readTools } from "./tools";
import { expectObject, readOpaque, readRole, readText } from "./fields";
import type { Format } from "./format";
import { OPENAI_ROLES } from "./openai-message";

/** A bare list, a request, the list endpoint, and a request logged beside its response. */
const LIST_PATHS: JsonPath[] = [
  [],
  ["input"],
  ["data"],
  ["responses_create_params", "input"],
  ["request", "input"],
];

const OWN_TYPES = /^(?:(?:function|custom_tool)_call(?:_output)?|(?:input|output)_(?:text|image))$/;

/** Whether an item or one of its parts has a type that only the Responses API uses. */
export function isResponsesItem(item: unknown): boolean {
  const isOwn = (value: unknown) => OWN_TYPES.test(asString(dig(value, "type")) ?? "");
  return isOwn(item) || (asArray(dig(item, "content"))?.some(isOwn) ?? false);
}

function findItems(document: unknown): JsonPath | undefined {
  return LIST_PATHS.find((path) => {
    const items = dig(document, ...path);
    const isInput = path.at(-1) === "input";
    if (typeof items === "string")
      return isInput && dig(document, ...path.slice(0, -1), "model") !== undefined;
    return asArray(items)?.some((item) => isResponsesItem(item) || (isInput && dig(item, "role")));
  });
}

export const openAiResponses: Format = {
  id: "openai-responses",
  title: "OpenAI Responses",
  document: {
    recognises: (document) => findItems(document) !== undefined,

    read(document, builder, place) {
      const path = findItems(document) ?? [];
      const bodyPlace = within(place, ...path.slice(0, -1));
      const body = asObject(dig(document, ...path.slice(0, -1))) ?? {};
      builder.model = asString(body.model ?? dig(document, "response", "model"));
      builder.tools = readTools(body, "responses", bodyPlace);
      if (path.at(-1) === "input") {
        builder.request = {
          dialect: "responses",
          fields: omit(body, ["input", "instructions", "tools", "model"]),
        };
      }
      if (body.instructions) {
        builder.add({
          role: "system",
          parts: readContent(body.instructions),
          dialect: "responses",
          place: within(bodyPlace, "instructions"),
        });
      }

      const reader = new ItemReader(builder);
      for (const list of [path, ["response", "output"]]) {
        const value = dig(document, ...list);
        const items =
          typeof value === "string" ? [{ role: "user", content: value }] : asArray(value);
        items?.forEach((item, index) => reader.read(item, within(place, ...list, index)));
      }
      // Usage is for the whole response, so it is one call's only if the response holds no results.
      const isOneCall = !asArray(dig(document, "response", "output"))?.some(isOutput);
      if (isOneCall) reader.noteUsage(readResponsesUsage(dig(document, "response", "usage")));
    },
  },
};

const isOutput = (item: unknown) => asString(dig(item, "type"))?.endsWith("_call_output") ?? false;

export class ItemReader {
  /** The reply that the model's items are being added to. Its `raw` lists them as recorded. */
  private reply: (Added & { items: JsonObject[] }) | undefined;

  constructor(private readonly builder: MessageSink) {}

  read(value: unknown, place: Place): void {
    const item = omit(expectObject(value, place, "an item"), ["created_by"]);
    const common = { dialect: "responses", place } as const;
    const role = item.role === undefined ? undefined : readRole(item, OPENAI_ROLES, place);
    if (isOutput(item)) {
      const result: Part = {
        kind: "result",
        callId: readText(item.call_id),
        content: readContent(item.output),
        raw: item,
      };
      this.builder.add({ ...common, role: "tool", parts: [result] });
    } else if (role === "system" || role === "user") {
      this.builder.add({
        ...common,
        role,
        parts: readContent(item.content),
        raw: item,
        typed: role === "user",
      });
    } else {
      if (this.reply?.message !== this.builder.last || !this.reply) {
        const items: JsonObject[] = [];
        this.reply = {
          ...this.builder.add({ ...common, role: "assistant", parts: [], raw: { items } }, {}),
          items,
        };
      }
      this.reply.items.push(item);
      this.builder.extend(
        this.reply.message,
        role ? readContent(item.content) : [readModelItem(item)],
      );
    }
  }

  noteUsage(usage: Usage | undefined): void {
    if (this.reply?.cycle) this.reply.cycle.usage = usage;
  }
}

function readModelItem(raw: JsonObject): Part {
  if (raw.type === "reasoning") {
    const summary = [...(asArray(raw.summary) ?? []), ...(asArray(raw.content) ?? [])];
    return {
      kind: "reasoning",
      text: summary.map((part) => readText(dig(part, "text"))).join("\n"),
      raw,
    };
  }
  // Tools that the provider runs have no call id, and no result of their own.
  if (raw.call_id === undefined) return readOpaque(raw);
  const args = readText(raw.arguments ?? raw.input ?? raw.action);
  return {
    kind: "call",
    id: readText(raw.call_id),
    tool: readText(raw.name ?? raw.type),
    args,
    raw,
  };
}

function readContent(content: unknown): Content[] {
  return (
    asArray(content)?.map((part): Content => {
      const raw = asObject(part);
      const text = asString(raw?.text ?? raw?.refusal);
      if (text !== undefined) return { kind: "text", text, raw };
      const url = asString(raw?.image_url);
      return url ? { kind: "image", url, detail: asString(raw?.detail), raw } : readOpaque(part);
    }) ?? [textPart(readText(content))]
  );
}

export function readResponsesUsage(usage: unknown): Usage | undefined {
  const number = (...keys: string[]) => asNumber(dig(usage, ...keys));
  const inputTokens = number("input_tokens");
  if (!inputTokens) return undefined;
  return {
    inputTokens,
    cacheReadTokens: number("input_tokens_details", "cached_tokens"),
    cacheWriteTokens: number("input_tokens_details", "cache_write_tokens"),
    outputTokens: number("output_tokens"),
    reasoningTokens: number("output_tokens_details", "reasoning_tokens"),
  };
}
