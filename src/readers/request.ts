/** A caller's own request. Its messages remember their items, so that a writer can patch those. */
import { within, type JsonPath, type Place } from "../base/error";
import { asArray, asObject, asString, dig, isObject, omit, type JsonObject } from "../base/json";
import type { MessageSink, TranscriptBuilder, Writable } from "../transcript/builder";
import type { Dialect, Item, ItemPlace, ToolDefinition } from "../transcript/transcript";
import { LOG_KEYS } from "./shared/envelope";
import { readOpaque } from "./shared/fields";
import { readTools } from "./shared/tools";

/** Where a format has its list, and the keys that it takes for the system prompt, the usual one first. */
const LAYOUTS: Record<Dialect, { list: string; prompt: readonly string[] }> = {
  openai: { list: "messages", prompt: [] },
  responses: { list: "input", prompt: ["instructions"] },
  anthropic: { list: "messages", prompt: ["system"] },
  gemini: { list: "contents", prompt: ["systemInstruction", "system_instruction"] },
  "ai-sdk": { list: "messages", prompt: ["instructions", "system"] },
};

export const listKeyOf = (dialect: Dialect) => LAYOUTS[dialect].list;

/** Where this request has each of its pieces, or would have it. */
export function pathsIn(dialect: Dialect, body: JsonObject) {
  const { list, prompt } = LAYOUTS[dialect];
  // Google's SDKs take the system prompt and tools inside `config`.
  const holder = dialect === "gemini" && isObject(body.config) ? ["config"] : [];
  const pathOf = (keys: readonly string[]): JsonPath => [
    ...holder,
    keys.find((key) => dig(body, ...holder, key) !== undefined) ?? keys[0] ?? "",
  ];
  return { list: [list], prompt: pathOf(prompt), tools: pathOf(["tools", "functions"]) };
}

export interface SplitRequest {
  readonly model: string | undefined;
  /** The system prompt that stands beside the list, as an item with the role `system`. */
  readonly prompt: JsonObject | undefined;
  readonly items: readonly JsonObject[];
  readonly tools: unknown;
  readonly fields: JsonObject;
}

export function splitRequest(dialect: Dialect, body: JsonObject): SplitRequest {
  const paths = pathsIn(dialect, body);
  const [list, prompt] = [dig(body, ...paths.list), dig(body, ...paths.prompt)];
  const itemOf = (role: string, content: unknown) =>
    dialect === "gemini"
      ? { role, parts: dig(content, "parts") ?? content }
      : { role, content: dialect === "ai-sdk" ? textsOf(content) : content };
  return {
    model: asString(body.model),
    prompt: prompt ? itemOf("system", prompt) : undefined,
    items: (asArray(list) ?? [list ?? []].flat()).map(
      (item) => asObject(item) ?? itemOf("user", item),
    ),
    tools: dig(body, ...paths.tools),
    fields: Object.values(paths).reduce(
      (rest, path) => withField(rest, path, undefined),
      omit(body, ["model"]),
    ),
  };
}

/** The AI SDK's prompt is text, a message or a list of messages. */
const textsOf = (prompt: unknown) =>
  asString(prompt) ??
  [prompt].flat().map((each) => ({
    type: "text",
    text: dig(each, "content") ?? each,
    providerOptions: dig(each, "providerOptions"),
  }));

/** The object with this value at the path, or without the field if there is none. */
export function withField(object: JsonObject, path: JsonPath, value: unknown): JsonObject {
  const [key = "", ...rest] = path.map(String);
  if (rest.length > 0) value = withField(asObject(object[key]) ?? {}, rest, value);
  return value === undefined ? omit(object, [key]) : { ...object, [key]: value };
}

export function toolsIn(dialect: Dialect, body: JsonObject, place: Place): ToolDefinition[] {
  const holder = pathsIn(dialect, body).tools.slice(0, -1);
  return readTools(asObject(dig(body, ...holder)) ?? {}, dialect, within(place, ...holder));
}

/** What logs add to a message, and no provider takes. */
const LOGGED = ["usage", "metrics", "timestamp", "ts", "model", "extra", "agent", "callId"];

/** Whether a file is one request just as it was sent, and not a log that has the look of one. */
export function isRequest(dialect: Dialect, document: unknown): document is JsonObject {
  const list = dig(document, listKeyOf(dialect));
  if (!isObject(document) || !list) return false;
  const isLogged = (item: unknown) => LOGGED.some((key) => dig(item, key) !== undefined);
  return (
    // Gemini's model is named in the address.
    (dialect === "gemini" || typeof document.model === "string") &&
    ![...LOG_KEYS, "context_window"].some((key) => key in document) &&
    (asArray(list)?.every((item) => isObject(item) && !isLogged(item)) ?? dialect === "responses")
  );
}

export type ReadMessage = (value: unknown, place: Place) => void;
export type StartReading = (sink: MessageSink) => ReadMessage;

export const oneByOne =
  (read: (value: unknown, sink: MessageSink, place: Place) => void): StartReading =>
  (sink) =>
  (value, place) =>
    read(value, sink, place);

export function readRequest(
  dialect: Dialect,
  body: JsonObject,
  builder: TranscriptBuilder,
  place: Place,
  start: StartReading,
): void {
  const { model, prompt, items, fields } = splitRequest(dialect, body);
  const paths = pathsIn(dialect, body);
  builder.model = model;
  builder.request = { dialect, fields, body };
  builder.tools = toolsIn(dialect, body, place);
  const read = keepingItems(dialect, builder, start);
  if (prompt) read(prompt, within(place, ...paths.prompt), "prompt");
  items.forEach((item, at) => read(item, within(place, ...paths.list, at), at));
}

type OpenItem = Writable<Item>;

/** Gives each message the items that it is read from. An item with no message becomes an opaque one. */
export function keepingItems(dialect: Dialect, sink: MessageSink, start: StartReading) {
  let item: OpenItem | undefined;
  let isRead = false;
  const take = (parts: Item["parts"]) => {
    if (item) item.parts = item.parts.concat(parts);
    isRead = true;
  };
  const keeper: MessageSink = {
    get last() {
      return sink.last;
    },
    get hasCalls() {
      return sink.hasCalls;
    },
    add(draft, call) {
      take(draft.parts);
      // The prompt was made into an item only to be read.
      const raw = item?.at === "prompt" ? undefined : draft.raw;
      return sink.add(item ? { items: [item], ...draft, raw } : draft, call);
    },
    extend(message, parts) {
      take(parts);
      if (item && message.items?.at(-1) !== item) message.items = message.items?.concat(item);
      sink.extend(message, parts);
    },
  };
  const read = start(keeper);

  return (value: JsonObject, place: Place, at?: ItemPlace, readItem = read): void => {
    [item, isRead] = [at === undefined ? undefined : { value, at, parts: [] }, false];
    readItem(value, place);
    if (isRead || !item) return;
    const role = value.role === "tool" ? "tool" : "user";
    keeper.add({ role, parts: [{ ...readOpaque(value), raw: undefined }], dialect, place });
  };
}
