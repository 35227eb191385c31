/** A rollout's items, as Codex sends them. */
import type { Place } from "../../base/error";
import { asArray, asString, dig, omit, type JsonObject } from "../../base/json";
import type { TranscriptBuilder } from "../../transcript/builder";
import { injectedKindIn, type Injected } from "../../transcript/injected";
import { joinText } from "../../transcript/parts";
import { MAIN_AGENT } from "../../transcript/transcript";
import { cutOutput, type Limit } from "./cut";
import { readKeyword } from "../shared/fields";
import { isOutput, ResponsesReader, readContent, type ItemFacts } from "../openai/responses-items";
import { readTools } from "../shared/tools";

/** Names the kind of each part of an item. It is never sent. */
const METADATA = "internal_chat_message_metadata_passthrough";

/** How Codex opens its own text in the user's role, in releases that do not name kinds. */
const OWN_TAG = /^\s*<\w+_(?:instructions|context|notification)>/;

export class CodexItems {
  readonly reader: ResponsesReader;
  private baseInstructions: string | undefined;

  constructor(private readonly builder: TranscriptBuilder) {
    this.reader = new ResponsesReader(builder);
  }

  /** `raw` is the item that carries them, where a release sends them as one. */
  setBaseInstructions(
    content: unknown,
    place: Place,
    { audience }: ItemFacts,
    raw?: JsonObject,
  ): void {
    const parts = readContent(content);
    this.baseInstructions = joinText(parts);
    this.builder.setSystemPrompt(parts, { dialect: "responses", audience, place }).raw ??= raw;
  }

  read(logged: JsonObject, place: Place, facts: ItemFacts, limit: Limit): void {
    const item = omit(logged, [METADATA]);
    const kinds = asArray(dig(logged, METADATA, "content_item_kinds"))?.map(String);
    const role = readKeyword(item.role);
    if (item.type === "additional_tools")
      return this.builder.setTools(facts.author ?? MAIN_AGENT, readTools(item, "responses", place));
    if (role === "user") {
      const injected = injectedKindOfUser(item, kinds);
      return this.reader.read(item, place, { typed: !injected, ...facts, injected });
    }
    if (role !== "developer" && role !== "system")
      return this.reader.read(isOutput(item) ? cutOutput(item, limit) : item, place, facts);

    const isBase =
      kinds?.includes("model.base_instructions") ??
      asString(dig(item, "content", 0, "text")) === (this.baseInstructions ?? null);
    if (isBase) this.setBaseInstructions(item.content, place, facts, item);
    else
      this.reader.read(item, place, { ...facts, injected: injectedKindOfDeveloper(item, kinds) });
  }
}

function injectedKindOfUser({ content }: JsonObject, kinds?: string[]): Injected | undefined {
  const parts = readContent(content);
  const isOwn = kinds
    ? !kinds.some((kind) => /^(?:user\.|unknown|compaction\.)/.test(kind))
    : OWN_TAG.test(joinText(parts.slice(0, 1)));
  const opening = injectedKindIn(parts.slice(0, 1));
  return isOwn || opening ? (injectedKindIn(parts) ?? "reminder") : undefined;
}

function injectedKindOfDeveloper({ content }: JsonObject, kinds: string[] = []): Injected {
  if (kinds.some((kind) => kind.includes("hook"))) return "hook";
  return injectedKindIn(readContent(content)) ?? "instructions";
}
