/** Reads the items that a live agent hands over, one at a time. */
import { InputError, type Place } from "../base/error";
import { asArray, asObject, dig, isObject, omit, type JsonObject } from "../base/json";
import type { MessageSink } from "../transcript/builder";
import type { Dialect, ItemPlace } from "../transcript/transcript";
import { readAnthropicMessage } from "./anthropic/messages";
import { readAiSdkMessage } from "./frameworks/ai-sdk";
import { readGeminiContent } from "./gemini/contents";
import { readOpenAiMessage, withoutLogKeys } from "./openai/chat-message";
import { ResponsesReader } from "./openai/responses-items";
import { keepingItems, oneByOne, type StartReading } from "./request";
import { expectObject } from "./shared/fields";

interface ItemFormat {
  readonly start: StartReading;
  /** Converts an appended value, which may be a reply just as an SDK gave it, into items of a request. */
  readonly inputsOf: (appended: JsonObject) => readonly unknown[];
}

/** What Anthropic's reply has beside its role and content. */
const REPLY_KEYS = [
  ...["id", "type", "model", "usage", "stop_reason", "stop_sequence", "stop_details", "container"],
  ...["context_management", "diagnostics", "incomplete_content", "input_transformations"],
];

/** What the SDKs' helpers add to a reply, and what only the provider may say. */
const ADDED_KEYS = ["parsed", "parsed_arguments", "parsed_output", "created_by"];
const HOLDERS = ["content", "output", "tool_calls", "function"];

const FORMATS: Record<Dialect, ItemFormat> = {
  openai: {
    start: oneByOne(readOpenAiMessage),
    inputsOf(appended) {
      const message = withoutLogKeys(asObject(dig(appended, "choices", 0, "message")) ?? appended);
      const hasCalls = asArray(message.tool_calls)?.length !== 0;
      return [withoutAdded(hasCalls ? message : omit(message, ["tool_calls"]))];
    },
  },
  responses: {
    start(sink) {
      const reader = new ResponsesReader(sink);
      return (value, place) => reader.read(value, place);
    },
    inputsOf: (appended) =>
      ((appended.object === "response" && asArray(appended.output)) || [appended]).map(
        withoutAdded,
      ),
  },
  anthropic: {
    start: oneByOne(readAnthropicMessage),
    inputsOf(appended) {
      const message = omit(appended, [...REPLY_KEYS, ...ADDED_KEYS]);
      // The model may write an empty block, which the API does not take back.
      const blocks = asArray(message.content)?.filter((block) => dig(block, "text") !== "");
      const content = blocks?.map((block) => (isObject(block) ? omit(block, ADDED_KEYS) : block));
      return [content ? { ...message, content } : message];
    },
  },
  gemini: {
    start: oneByOne(readGeminiContent),
    inputsOf(appended) {
      const item = asObject(dig(appended, "candidates", 0, "content")) ?? appended;
      const parts = [item.parts ?? item.content ?? []].flat();
      const asPart = (part: unknown) => (typeof part === "string" ? { text: part } : part);
      return [{ ...omit(item, ["content"]), parts: parts.map(asPart) }];
    },
  },
  "ai-sdk": { start: oneByOne(readAiSdkMessage), inputsOf: (appended) => [appended] },
};

function withoutAdded(value: unknown): unknown {
  if (!isObject(value)) return asArray(value)?.map(withoutAdded) ?? value;
  const copy = { ...omit(value, ADDED_KEYS) };
  for (const key of HOLDERS) if (key in copy) copy[key] = withoutAdded(copy[key]);
  return copy;
}

/** Without `at`, an item is read as a log's message, from which a request is composed and repaired. */
export function itemReader(dialect: Dialect, sink: MessageSink) {
  const { start, inputsOf } = FORMATS[dialect];
  const read = keepingItems(dialect, sink, start);
  return (value: unknown, place: Place, at?: ItemPlace): void => {
    const item = expectObject(value, place, "a message");
    if (at === "appended") {
      for (const input of inputsOf(item)) read(expectObject(input, place, "a message"), place, at);
      return;
    }
    try {
      read(item, place, at);
    } catch (error) {
      // It is for the provider to judge an item of a whole request.
      if (!(error instanceof InputError) || at === undefined) throw error;
      read(item, place, at, () => {});
    }
  };
}
