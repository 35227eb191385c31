/** Codex rollouts: Responses items among events that tell the same again, and the usage. */
import { isSameJson, asArray, asObject, asString, dig, type JsonObject } from "../base/json";
import { within, type Place } from "../base/error";
import type { TranscriptBuilder, Writable } from "../transcript/builder";
import { textPart } from "../transcript/parts";
import { MAIN_AGENT, type Cycle, type Usage } from "../transcript/transcript";
import { expectObject, readKeyword, readText, readTime } from "./fields";
import type { Format, LogRecord, RecordReader } from "./format";
import { ItemReader, type ItemFacts } from "./responses-items";
import { countsIn, usageReader } from "./usage";

const ENVELOPES = new Set<unknown>(["session_meta", "response_item", "turn_context", "compacted"]);

/** Text that Codex itself writes in the user's role. */
const INJECTED =
  /^\s*(?:# AGENTS\.md instructions|<(?:\w+_(?:instructions|context|notification)|turn_aborted|user_shell_command|skill)>)/;

/** Early releases wrote a bare header and bare items. */
const isBareHeader = (record: JsonObject) =>
  record.type === undefined && "id" in record && "timestamp" in record && "instructions" in record;

export const codexRollout: Format = {
  id: "codex-rollout",
  title: "Codex",
  lines: {
    recognises: (record) =>
      (ENVELOPES.has(record.type) && "payload" in record) ||
      record.record_type === "state" ||
      isBareHeader(record),
    start: (builder) => new RolloutReader(builder),
  },
};

const readUsage = usageReader({
  inputTokens: ["input_tokens"],
  cacheReadTokens: ["cached_input_tokens"],
  outputTokens: ["output_tokens"],
  reasoningTokens: ["reasoning_output_tokens"],
});

class RolloutReader implements RecordReader {
  private readonly items: ItemReader;
  private readonly sessionIds = new Set<unknown>();
  private sessionCount = 0;
  private agent = MAIN_AGENT;

  /** What has made the history, each with the index of its first message. A fork repeats these. */
  private history: { payload: JsonObject; index: number }[] = [];
  private repeated: number | undefined;

  /** Usage follows its reply, or in some releases precedes it. */
  private callWithoutUsage: Writable<Cycle> | undefined;
  private usageWithoutCall: Usage | undefined;
  private runningTotal: unknown;

  constructor(private readonly builder: TranscriptBuilder) {
    this.items = new ItemReader(builder);
  }

  read({ value, place }: LogRecord): void {
    const facts = { author: this.agent, audience: [this.agent], time: readTime(value.timestamp) };
    if (!("payload" in value)) {
      if (value.type ?? value.role) this.readHistory("response_item", value, place, facts);
      else this.builder.skip(readText(value.record_type ?? "header"));
      return;
    }
    const payload = expectObject(value.payload, place, '"payload"');
    const kind = readText(value.type === "event_msg" ? payload.type : value.type);
    const window = countsIn(payload.info ?? payload)("model_context_window");
    if (window) this.builder.factsOf(this.agent).window = window;

    if (kind === "session_meta") this.readHeader(payload, place);
    else if (kind === "turn_context") this.builder.model = asString(payload.model);
    else if (kind === "token_count") this.readTokenCount(payload.info);
    else if (["response_item", "compacted", "thread_rolled_back"].includes(kind))
      this.readHistory(kind, payload, place, facts);
    else this.builder.skip(kind);
  }

  private readHeader(header: JsonObject, place: Place): void {
    const { id, forked_from_id: parent } = header;
    const isKnown = this.sessionIds.has(id);
    const isFork = parent !== undefined && this.sessionIds.has(parent);
    // A fork goes on with its parent's header.
    this.sessionIds.add(id).add(parent ?? id);
    if (isFork && !isKnown) this.repeated = 0;
    if (isFork || isKnown) return;

    // Another session in the same file shares nothing with the one before it.
    if (++this.sessionCount > 1) this.agent = `session ${this.sessionCount}`;
    this.history = [];
    const instructions = asString(dig(header, "base_instructions", "text"));
    if (!instructions) return;
    const parts = [textPart(instructions)];
    this.builder.add({
      role: "system",
      parts,
      dialect: "responses",
      audience: [this.agent],
      place,
    });
  }

  private readHistory(kind: string, payload: JsonObject, place: Place, facts: ItemFacts): void {
    if (payload.type === "ghost_snapshot") return this.builder.skip(payload.type);
    if (this.isRepeat(payload, place, facts)) return;
    this.history.push({ payload, index: this.builder.messages.length });
    if (kind === "response_item") return this.readItem(payload, place, facts);

    this.callWithoutUsage = this.usageWithoutCall = undefined;
    if (kind === "compacted") return this.readCompaction(payload, place, facts);
    const turns = this.builder.messages.filter(({ typed, rewound }) => typed && !rewound);
    const first = turns[Math.max(turns.length - (countsIn(payload)("num_turns") ?? 0), 0)];
    if (first) this.builder.rewind(first.index, { ...facts, place });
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

  private readItem(item: JsonObject, place: Place, facts: ItemFacts): void {
    const before = this.items.reply;
    const typed = !INJECTED.test(asString(dig(item, "content", 0, "text")) ?? "");
    this.items.read(item, place, { ...facts, typed });
    const { reply } = this.items;
    if (readKeyword(item.role) === "user")
      this.callWithoutUsage = this.usageWithoutCall = undefined;
    if (reply === before || !reply?.cycle) return;
    reply.cycle.usage = this.usageWithoutCall;
    this.callWithoutUsage = this.usageWithoutCall ? undefined : reply.cycle;
    this.usageWithoutCall = undefined;
  }

  private readCompaction(payload: JsonObject, place: Place, facts: ItemFacts): void {
    const replacement = asArray(payload.replacement_history) ?? [
      { role: "user", content: payload.message },
    ];
    replacement.forEach((item, index) => {
      // The instructions that it repeats have never left the view.
      if (["system", "developer"].includes(readKeyword(dig(item, "role")))) return;
      const at = within(place, "payload", "replacement_history", index);
      this.items.read(item, at, { ...facts, compaction: true, typed: false });
    });
    this.items.reply = undefined;
  }

  private readTokenCount(info: unknown): void {
    const total = asObject(dig(info, "total_token_usage"));
    const usage = readUsage(dig(info, "last_token_usage"));
    // An event that leaves the running total as it was repeats the one before it.
    const isRepeat = this.repeated !== undefined || (total && isSameJson(total, this.runningTotal));
    this.runningTotal = total ?? this.runningTotal;
    if (!usage || isRepeat) return;
    if (this.callWithoutUsage) this.callWithoutUsage.usage = usage;
    else this.usageWithoutCall = usage;
    this.callWithoutUsage = undefined;
  }
}
