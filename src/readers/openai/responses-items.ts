/** The items of OpenAI's Responses API, in which an unbroken run of the model's is one call. */
import type { Place } from "../../base/error";
import { asArray, asObject, asString, dig, omit, type JsonObject } from "../../base/json";
import type { Added, MessageDraft, MessageSink } from "../../transcript/builder";
import { textPart, type Content, type Part } from "../../transcript/parts";
import { expectObject, readKeyword, readOpaque, readRole, readText } from "../shared/fields";
import { OPENAI_ROLES } from "./chat-message";
import { usageReader } from "../shared/usage";

export const isOutput = (item: unknown) =>
  asString(dig(item, "type"))?.endsWith("_output") ?? false;

/** What a log says of an item, beyond the item itself. */
export type ItemFacts = Partial<Omit<MessageDraft, "role" | "parts" | "place">> & {
  /** It repeats earlier history, so a reply in it is no call of this run. */
  isCopy?: boolean;
};

export class ItemReader {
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
      const content = readContent(item.output ?? item.tools);
      const result: Part = { kind: "result", callId: readText(item.call_id), content, raw: item };
      builder.add({ ...draft, role: "tool", parts: [result], typed: false });
    } else if (role === "system" || role === "user") {
      const typed = role === "user" && (facts.typed ?? true);
      builder.add({ ...draft, role, parts: readContent(item.content), raw: item, typed });
    } else if (item.type === "agent_message") {
      const parts = readContent(item.content);
      builder.add({ ...draft, role: "user", parts, raw: item, injected: "agent", typed: false });
    } else if (/^(?:context_)?compaction/.test(readText(item.type))) {
      // An encrypted summary, which is input like any other.
      builder.add({ ...draft, role: "user", parts: [readOpaque(item)], raw: item, typed: false });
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

export function readContent(content: unknown): Content[] {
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

export const readResponsesUsage = usageReader({
  inputTokens: ["input_tokens"],
  cacheReadTokens: ["input_tokens_details/cached_tokens"],
  cacheWriteTokens: ["input_tokens_details/cache_write_tokens"],
  outputTokens: ["output_tokens"],
  reasoningTokens: ["output_tokens_details/reasoning_tokens"],
});
