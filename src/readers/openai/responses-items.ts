/** The items of OpenAI's Responses API, in which an unbroken run of the model's is one call. */
import type { Place } from "../../base/error";
import { asArray, asObject, asString, dig, omit, type JsonObject } from "../../base/json";
import type { Added, MessageSink, MessageFacts } from "../../transcript/builder";
import { textPart, type Content, type Part, type ResultPart } from "../../transcript/parts";
import { expectObject, readKeyword, readOpaque, readRole, asText } from "../shared/fields";
import { OPENAI_ROLES } from "./chat-message";
import { usageReader } from "../shared/usage";

export const isOutput = (item: unknown) =>
  asString(dig(item, "type"))?.endsWith("_output") ?? false;

/** What a log says of an item, beyond the item itself. */
export type ItemFacts = Partial<Omit<MessageFacts, "place">> & {
  /** It repeats earlier history, so a reply in it is no call of this run. */
  isCopy?: boolean;
};

export class ResponsesReader {
  /** The latest reply. Its `raw` lists the model's items as recorded. */
  reply: (Added & { items: JsonObject[] }) | undefined;

  constructor(private readonly builder: MessageSink) {}

  read(value: unknown, place: Place, { author, isCopy, ...facts }: ItemFacts = {}): void {
    const { builder } = this;
    const recorded = omit(expectObject(value, place, "an item"), ["created_by"]);
    const role = recorded.role === undefined ? undefined : readRole(recorded, OPENAI_ROLES, place);
    const item = role ? { ...recorded, role: readKeyword(recorded.role) } : recorded;
    const draft = { dialect: "responses", place, ...facts } as const;

    if (isOutput(item)) {
      builder.add({ ...draft, role: "tool", parts: [readOutput(item)], typed: false });
    } else if (role === "system" || role === "user") {
      const typed = role === "user" && (facts.typed ?? true);
      // Such as `additional_tools`, which has a role but no content.
      const isMessage = "content" in item || (item.type ?? "message") === "message";
      const parts = isMessage ? readContent(item.content) : [readOpaque(item)];
      builder.add({ ...draft, role, parts, raw: item, typed });
    } else if (item.type === "agent_message") {
      const parts = readContent(item.content);
      builder.add({ ...draft, role: "user", parts, raw: item, injected: "agent", typed: false });
    } else if (/^(?:context_)?compaction/.test(asText(item.type))) {
      // An encrypted summary, which is input like any other.
      const summary = { ...readOpaque(item), compacts: "encrypted_content" in item };
      builder.add({ ...draft, role: "user", parts: [summary], raw: item, typed: false });
    } else {
      if (!this.reply || this.reply.message !== builder.last) {
        const items: JsonObject[] = [];
        const added = builder.add(
          { ...draft, role: "assistant", author, parts: [], raw: { items }, typed: false },
          isCopy ? undefined : {},
        );
        this.reply = { ...added, items };
      }
      this.reply.items.push(item);
      builder.extend(this.reply.message, role ? readContent(item.content) : [readModelItem(item)]);
    }
  }
}

function readModelItem(raw: JsonObject): Part {
  if (raw.type === "reasoning") {
    const summary = [...(asArray(raw.summary) ?? []), ...(asArray(raw.content) ?? [])];
    const text = summary.map((part) => asText(dig(part, "text"))).join("\n");
    return { kind: "reasoning", text, raw };
  }
  // Tools that the provider runs have no call id, and no result of their own.
  if (raw.call_id === undefined) return readOpaque(raw);
  return {
    kind: "call",
    id: asText(raw.call_id),
    tool: asText(raw.name ?? raw.type),
    args: asText(raw[argumentsKeyOf(raw)]),
    isFixed: raw.type !== "function_call" && raw.type !== "custom_tool_call",
    raw,
  };
}

/** Where each kind of call has its arguments, and each kind of output its content. */
export const argumentsKeyOf = (call: JsonObject) =>
  ["input", "action", "actions", "operation", "code"].find((key) => call[key] != null) ??
  "arguments";
export const outputKeyOf = (output: JsonObject) =>
  ["tools", "result"].find((key) => key in output) ?? "output";

/** The outputs in which text can take the place of what they held. */
const TAKES_TEXT = /^(?:function|custom_tool|(?:local_)?shell|apply_patch)_call_output$/;

function readOutput(raw: JsonObject): ResultPart {
  const output = raw[outputKeyOf(raw)];
  const chunks = raw.type === "shell_call_output" ? asArray(output) : undefined;
  const printed = (chunk: unknown) => [dig(chunk, "stdout"), dig(chunk, "stderr")].filter(Boolean);
  return {
    kind: "result",
    // The output of a local shell names its call as `id`.
    callId: asText("call_id" in raw ? raw.call_id : raw.id),
    content:
      chunks?.map((chunk) => textPart(printed(chunk).map(asText).join("\n"))) ??
      readContent(raw.type === "computer_call_output" ? [output] : output),
    isFixed: !TAKES_TEXT.test(asText(raw.type)),
    raw,
  };
}

export function readContent(content: unknown): Content[] {
  return (
    asArray(content)?.map((part): Content => {
      const raw = asObject(part);
      const text = asString(raw?.text ?? raw?.refusal);
      if (text !== undefined) return { kind: "text", text, raw };
      const url = asString(raw?.image_url);
      return url ? { kind: "image", url, detail: asString(raw?.detail), raw } : readOpaque(part);
    }) ?? [textPart(asText(content))]
  );
}

export const readResponsesUsage = usageReader({
  inputTokens: ["input_tokens"],
  cacheReadTokens: ["input_tokens_details/cached_tokens"],
  cacheWriteTokens: ["input_tokens_details/cache_write_tokens"],
  outputTokens: ["output_tokens"],
  reasoningTokens: ["output_tokens_details/reasoning_tokens"],
});
