/**
 * Claude Code session logs. They are read in file order: parallel calls fork the `parentUuid`
 * tree, so walking it back from the last line would lose results.
 */
import type { Place } from "../base/error";
import { asNumber, asObject, asString, dig, type JsonObject } from "../base/json";
import type { Added, MessageDraft, TranscriptBuilder } from "../transcript/builder";
import { textOf, type Part } from "../transcript/parts";
import { readBlocks } from "./anthropic-content";
import { addUserMessage } from "./user-message";
import { Threads } from "./claude-code-threads";
import { expectObject, readAnthropicUsage, readTime } from "./fields";
import type { Format, LogRecord, RecordReader } from "./format";

/** Text that Claude Code itself writes in the user's role. */
const INJECTED =
  /^\s*(?:<(?:local-command-|bash-std|task-notification|system-reminder|ide_)|\[Request interrupted)/;

/** Precedes a command such as /model, which runs locally and asks nothing of the model. */
const LOCAL_COMMAND_CAVEAT = /^(?:<local-command-caveat>|Caveat: The messages below)/;

/** The attachments that reach the model as text, and where that text is. */
const ATTACHED_TEXT = new Map<unknown, string[]>([
  ["queued_command", ["prompt"]],
  ["skill_listing", ["content"]],
  ["file", ["content", "file", "content"]],
]);

export const claudeCode: Format = {
  id: "claude-code",
  title: "Claude Code",
  lines: {
    recognises: (record) =>
      (record.type === "user" || record.type === "assistant") &&
      dig(record, "message", "content") !== undefined,
    start: (builder) => new SessionReader(builder),
    companionFolder: (stem) => `${stem}/subagents`,
  },
};

type Common = Omit<MessageDraft, "role" | "parts">;

class SessionReader implements RecordReader {
  private readonly threads = new Threads();
  private readonly seenUuids = new Set<string>();
  /** One call spans several lines that share a message id. */
  private readonly replies = new Map<string, Added>();
  private readonly caveatUuids = new Set<unknown>();
  private readonly agentsWithFiles = new Set<unknown>();
  /** Records from sub-agents' own files that are still to be merged in, latest first. */
  private companions: { record: LogRecord; time: number }[] = [];
  private companionsSorted = false;

  constructor(private readonly builder: TranscriptBuilder) {}

  addCompanion(records: readonly LogRecord[]): void {
    let time = 0;
    for (const record of records) {
      // Never decreasing, so that sorting keeps each file in its own order.
      time = Math.max(time, readTime(record.value.timestamp) ?? 0);
      this.companions.push({ record, time });
      this.agentsWithFiles.add(record.value.agentId);
    }
  }

  read({ value, place }: LogRecord): void {
    if (this.companions.length > 0) this.mergeCompanionsBefore(readTime(value.timestamp) ?? 0);
    this.readRecord(value, place);
  }

  catchUp(): void {
    this.mergeCompanionsBefore(Infinity);
  }

  private mergeCompanionsBefore(time: number): void {
    if (!this.companionsSorted) this.companions.sort((a, b) => a.time - b.time).reverse();
    this.companionsSorted = true;
    for (let next; (next = this.companions.at(-1)) && next.time < time;) {
      this.companions.pop();
      const { value, place } = next.record;
      this.builder.tolerate(() => this.readRecord({ ...value, isSidechain: true }, place));
    }
  }

  private readRecord(record: JsonObject, place: Place): void {
    // A resumed session repeats earlier lines.
    if (typeof record.uuid === "string") {
      if (this.seenUuids.has(record.uuid)) return;
      this.seenUuids.add(record.uuid);
    }
    const agent = this.threads.agentOf(record);
    const common: Common = {
      dialect: "anthropic",
      place,
      audience: [agent],
      time: readTime(record.timestamp),
    };
    switch (record.type) {
      case "user":
        return this.readUser(record, common);
      case "assistant":
        return this.readAssistant(record, { ...common, author: agent });
      case "attachment":
        return this.readAttachment(asObject(record.attachment) ?? {}, common);
      case "progress":
        return this.readProgress(asObject(record.data) ?? {}, place);
      case "system":
        return this.readCompactionPoint(record.compactMetadata, agent);
    }
  }

  private readUser(record: JsonObject, common: Common): void {
    const parts = readBlocks(expectObject(record.message, common.place, '"message"').content);
    const compaction = record.isCompactSummary === true;
    if (record.isMeta && parts.some((part) => LOCAL_COMMAND_CAVEAT.test(textOf(part)))) {
      this.caveatUuids.add(record.uuid);
    }
    const isLocalCommand =
      this.caveatUuids.has(record.parentUuid) && parts.some((part) => textOf(part).startsWith("<"));
    const typed = !record.isMeta && !compaction && !isLocalCommand && parts.some(isFromPerson);
    addUserMessage(this.builder, { ...common, parts, typed, compaction });
  }

  private readAssistant(record: JsonObject, common: Common): void {
    const message = expectObject(record.message, common.place, '"message"');
    const parts = readBlocks(message.content);
    const usage = readAnthropicUsage(message.usage);
    this.threads.noteTasks(parts);

    const key = typeof message.id === "string" ? `${common.author}\n${message.id}` : undefined;
    const earlier = key && this.replies.get(key);
    if (earlier) {
      this.builder.extend(earlier.message, parts);
      // Input is the same on every line of a call, while output grows.
      if (earlier.cycle && usage) earlier.cycle.usage = usage;
      return;
    }
    const audience = record.isApiErrorMessage ? [] : common.audience;
    const call =
      message.model === "<synthetic>" ? undefined : { model: asString(message.model), usage };
    const added = this.builder.add({ ...common, role: "assistant", parts, audience }, call);
    if (key) this.replies.set(key, added);
  }

  private readAttachment(attachment: JsonObject, common: Common): void {
    const path = ATTACHED_TEXT.get(attachment.type);
    const parts = path ? readBlocks(dig(attachment, ...path)) : [];
    if (parts.length === 0) return;
    const typed = attachment.type === "queued_command" && parts.some(isFromPerson);
    addUserMessage(this.builder, { ...common, parts, typed });
  }

  /** Progress lines repeat some of a sub-agent's messages. Its own file, if there, has them all. */
  private readProgress({ type, agentId, message }: JsonObject, place: Place): void {
    if (type !== "agent_progress" || this.agentsWithFiles.has(agentId)) return;
    this.readRecord({ ...asObject(message), isSidechain: true, agentId }, place);
  }

  private readCompactionPoint(metadata: unknown, agent: string): void {
    const tokens = asNumber(dig(metadata, "preTokens"));
    if (dig(metadata, "trigger") !== "auto" || !tokens) return;
    const facts = this.builder.factsOf(agent);
    facts.autoCompactedAtTokens = Math.max(facts.autoCompactedAtTokens ?? 0, tokens);
  }
}

function isFromPerson(part: Part): boolean {
  return part.kind !== "result" && !INJECTED.test(textOf(part));
}
