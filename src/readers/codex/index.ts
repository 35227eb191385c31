/** Codex rollouts: Responses items, mixed with events that repeat them or report usage. */
import { within, type Place } from "../../base/error";
import { asArray, asString, dig, isSameJson, type JsonObject } from "../../base/json";
import { excerpt } from "../../base/wording";
import type { TranscriptBuilder, MessageFacts } from "../../transcript/builder";
import { MAIN_AGENT, type Message } from "../../transcript/transcript";
import { sessionName } from "../shared/agent-names";
import { readLimit, tokenLimit, USUAL_LIMIT } from "./cut";
import { CodexItems } from "./items";
import { CallUsage } from "./usage";
import { expectObject, readKeyword, asText, readTime } from "../shared/fields";
import type { LogFormat, LogRecord, Parent, RecordReader } from "../format";
import type { ItemFacts } from "../openai/responses-items";
import { countsIn } from "../shared/usage";

const ENVELOPES = new Set<unknown>(["session_meta", "response_item", "turn_context", "compacted"]);

/** Like events, these hold nothing that is sent, or only what an item has too. */
const BOOKKEEPING = new Set(["world_state", "inter_agent_communication_metadata", "session_state"]);

/** A fork copies its parent's records in one burst, and no model answers this quickly. */
const COPY_GAP_MS = 500;

/** Early releases wrote a bare header and bare items. */
const isBareHeader = (record: JsonObject) =>
  record.type === undefined && "id" in record && "timestamp" in record && "instructions" in record;

export const codexRollout: LogFormat = {
  id: "codex-rollout",
  title: "Codex",
  lines: {
    recognises: (record) =>
      (ENVELOPES.has(record.type) && "payload" in record) ||
      record.record_type === "state" ||
      isBareHeader(record),
    start: (builder) => new RolloutReader(builder),
    parentOf,
  },
};

/** Newer releases give a fork only a reference to its parent's history. */
function parentOf(header: JsonObject): Parent | undefined {
  const base = dig(header, "payload", "history_base");
  const id = asString(dig(base, "thread_id"));
  const end = countsIn(base)("end_ordinal_exclusive") ?? Infinity;
  if (!id) return undefined;
  return {
    nameEnding: `${id}.jsonl`,
    rootFolder: /^(?:archived_)?sessions$/,
    isInherited: (record, at) => (countsIn(record)("ordinal") ?? at) < end,
  };
}

class RolloutReader implements RecordReader {
  private readonly items: CodexItems;
  private readonly usage: CallUsage;
  private readonly sessionIds = new Set<unknown>();
  private sessionCount = 0;
  private agent = MAIN_AGENT;
  private limit = USUAL_LIMIT;

  /** The records of the history, each with the index of its first message. A fork repeats these. */
  private history: { payload: JsonObject; index: number }[] = [];
  /** How many of them a fork has repeated so far. Undefined unless one is doing so. */
  private repeated: number | undefined;

  /** The calls in a fork's history were its parent's. It is read from the parent's file, or is a copy. */
  private inheriting: { from: "file" } | { from: "copy"; time: number } | undefined;
  private hasParentFile = false;
  private forkedFrom: unknown;

  constructor(private readonly builder: TranscriptBuilder) {
    this.items = new CodexItems(builder);
    this.usage = new CallUsage(builder);
  }

  inherit(records: readonly LogRecord[]): void {
    this.hasParentFile = true;
    this.inheriting = { from: "file" };
    for (const record of records) this.builder.tolerate(() => this.read(record));
    this.inheriting = undefined;
  }

  read({ value, place }: LogRecord): void {
    const time = readTime(value.timestamp);
    if (this.inheriting?.from === "copy") {
      const isSameBurst = time !== undefined && time - this.inheriting.time < COPY_GAP_MS;
      this.inheriting = isSameBurst ? { from: "copy", time } : undefined;
    }
    const facts = { author: this.agent, audience: [this.agent], time, isCopy: !!this.inheriting };
    if (!("payload" in value)) {
      if (value.type ?? value.role)
        this.readHistory("response_item", value, { value, place }, facts);
      else this.builder.skip(asText(value.record_type ?? "header"));
      return;
    }
    const payload = expectObject(value.payload, place, '"payload"');
    const isEvent = value.type === "event_msg";
    const kind = asText(isEvent ? payload.type : value.type);
    const window = countsIn(payload.info ?? payload)("model_context_window");
    if (window) this.builder.factsOf(this.agent).window = window;
    const isCopy = facts.isCopy || this.repeated !== undefined;

    if (kind === "session_meta") this.readHeader(payload, place, time);
    else if (kind === "turn_context") this.readTurnContext(payload);
    else if (kind === "token_count") this.usage.readEvent(payload, isCopy);
    else if (kind === "token_usage_record") this.readUsageRecord(payload, isCopy);
    else if (kind === "thread_settings_applied")
      this.usage.tier = asString(dig(payload, "thread_settings", "service_tier"));
    else if (kind === "thread_name_updated") this.builder.title = asString(payload.thread_name);
    else if (["response_item", "compacted", "thread_rolled_back"].includes(kind))
      this.readHistory(kind, payload, { value, place }, facts);
    else if (isEvent || BOOKKEEPING.has(kind)) this.builder.skip(kind);
    else this.builder.skipUnknown(kind, payload, place);
  }

  private readHeader(header: JsonObject, place: Place, time = 0): void {
    const { id, forked_from_id: parent, history_base: base } = header;
    const isKnown = this.sessionIds.has(id);
    const isFork = parent !== undefined && this.sessionIds.has(parent);
    if (isKnown && id === this.forkedFrom) this.inheriting ??= { from: "copy", time };
    this.forkedFrom = isFork ? undefined : parent;
    // A fork goes on with its parent's header.
    this.sessionIds.add(id).add(parent ?? id);
    this.builder.project ??= asString(header.cwd);

    if (base && this.hasParentFile && this.sessionCount > 0) return;
    if (base) this.reportMissingParent(base, place);
    if (isFork && !isKnown) this.repeated = 0;
    if (isFork || isKnown) return;

    // Another session in the same file shares nothing with the one before it.
    this.agent = sessionName(++this.sessionCount);
    this.history = [];
    const facts = { author: this.agent, audience: [this.agent] };
    const instructions = asString(dig(header, "base_instructions", "text"));
    if (instructions) this.items.setBaseInstructions(instructions, place, facts);
  }

  private reportMissingParent(base: unknown, place: Place): void {
    const id = JSON.stringify(excerpt(asText(dig(base, "thread_id")), 80));
    const message = `the history before this is in the log of thread ${id}, which was not found`;
    this.builder.problems.push({ place, message });
  }

  private readTurnContext({ model, truncation_policy, service_tier }: JsonObject): void {
    this.builder.model = asString(model);
    this.limit = readLimit(truncation_policy) ?? this.limit;
    this.usage.tier = asString(service_tier) ?? this.usage.tier;
  }

  private readUsageRecord(record: JsonObject, isCopy: boolean): void {
    if (!isCopy) this.usage.readRecord(record);
    // It ends the reply, even if the next one follows with no input between.
    this.items.reader.reply = undefined;
  }

  private readHistory(
    kind: string,
    payload: JsonObject,
    record: LogRecord,
    facts: ItemFacts,
  ): void {
    const { place } = record;
    if (payload.type === "ghost_snapshot") return this.builder.skip(payload.type);
    if (this.isRepeat(payload, place, facts)) return;
    this.history.push({ payload, index: this.builder.messages.length });
    if (kind === "response_item") return this.readItem(payload, record, facts);

    this.usage.noteBreak();
    if (kind === "compacted") this.readCompaction(payload, place, facts);
    else this.rollBack(countsIn(payload)("num_turns") ?? 0, { ...facts, place });
  }

  private rollBack(turns: number, facts: MessageFacts): void {
    const { messages } = this.builder;
    let first: Message | undefined;
    for (let at = messages.length - 1, message; turns > 0 && (message = messages[at]); at--)
      if (message.typed && !message.rewound) [first, turns] = [message, turns - 1];
    if (first) this.builder.rewind(first.index, facts);
  }

  /** Where a fork stops repeating its parent, whatever else the parent did is abandoned. */
  private isRepeat(payload: JsonObject, place: Place, facts: ItemFacts): boolean {
    if (this.repeated === undefined) return false;
    const expected = this.history[this.repeated];
    if (isSameJson(expected?.payload, payload)) return ++this.repeated > 0;
    if (expected) this.builder.rewind(expected.index, { ...facts, place });
    this.history.length = this.repeated;
    this.repeated = undefined;
    return false;
  }

  private readItem(item: JsonObject, { value, place }: LogRecord, facts: ItemFacts): void {
    const { reader } = this.items;
    const before = reader.reply;
    const tokens = countsIn(value.metadata)("fallback_token_limit_override");
    this.items.read(item, place, facts, tokens ? tokenLimit(tokens) : this.limit);
    if (readKeyword(item.role) === "user") this.usage.noteBreak();
    if (reader.reply === before || !reader.reply) return;
    if (reader.reply.cycle) this.usage.noteCall(reader.reply.cycle);
    // A reply to a request for a summary is sent only as that summary.
    if (dig(value, "metadata", "compaction_output")) reader.reply.message.audience = [];
  }

  private readCompaction(payload: JsonObject, place: Place, facts: ItemFacts): void {
    const replacement = asArray(payload.replacement_history) ?? [
      { role: "user", content: payload.message },
    ];
    replacement.forEach((item, index) => {
      const at = within(place, "payload", "replacement_history", index);
      const compacted = { ...facts, compaction: true, typed: false, isCopy: true };
      this.items.read(expectObject(item, at, "an item"), at, compacted, this.limit);
    });
    this.items.reader.reply = undefined;
  }
}
