/**
 * Claude Code session logs. They are read in file order: parallel calls fork the `parentUuid`
 * tree, so walking it back from the last line would lose results.
 */
import type { Place } from "../base/error";
import { asObject, asString, dig, type JsonObject } from "../base/json";
import type { Added, MessageDraft, TranscriptBuilder } from "../transcript/builder";
import { textOf, type Part } from "../transcript/parts";
import { MAIN_AGENT } from "../transcript/transcript";
import { readBlocks } from "./anthropic-content";
import { addUserMessage } from "./user-message";
import { Branches } from "./claude-code-branches";
import { Companions } from "./claude-code-companions";
import { Threads } from "./claude-code-threads";
import { expectObject, readKeyword, readText, readTime } from "./fields";
import type { Format, LogRecord, RecordReader } from "./format";
import { countsIn, readAnthropicUsage } from "./usage";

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
      ["user", "assistant"].includes(readKeyword(record.type)) &&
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
  private readonly branches = new Branches();
  private readonly companions = new Companions();
  private readonly agentsWithFiles = new Set<unknown>();
  private readonly agentsFromProgress = new Set<unknown>();

  constructor(private readonly builder: TranscriptBuilder) {}

  get isOutOfOrder(): boolean {
    return (
      this.companions.isOutOfOrder ||
      [...this.agentsFromProgress].some((id) => this.agentsWithFiles.has(id))
    );
  }

  addCompanion(records: readonly LogRecord[]): void {
    this.companions.add(records);
    for (const { value } of records) this.agentsWithFiles.add(value.agentId);
  }

  read(record: LogRecord): void {
    this.readCompanions(this.companions.takeBefore(record));
    this.readRecord(record.value, record.place);
  }

  catchUp(): void {
    this.readCompanions(this.companions.take());
  }

  private readCompanions(records: readonly LogRecord[]): void {
    for (const { value, place } of records)
      this.builder.tolerate(() => this.readRecord({ ...value, isSidechain: true }, place));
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
    const type = readKeyword(record.type);
    if (type === "user") this.readUser(record, common);
    else if (type === "assistant") this.readAssistant(record, { ...common, author: agent });
    else if (type === "attachment") this.readAttachment(asObject(record.attachment) ?? {}, common);
    else if (type === "progress") this.readProgress(asObject(record.data) ?? {}, place);
    else if (record.compactMetadata) this.readCompactionPoint(record.compactMetadata, agent);
    else this.builder.skip(readText(record.subtype ?? record.type) || "untyped");
    if (agent === MAIN_AGENT) this.branches.note(record, this.builder.messages.length);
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
    const isPrompt = common.audience?.[0] === MAIN_AGENT && !compaction && !parts.some(isResult);
    const rewindsTo = isPrompt ? this.branches.rewindBy(record) : undefined;
    if (rewindsTo !== undefined) this.builder.rewind(rewindsTo, common);
    if (isPrompt && typed) this.branches.notePrompt(this.builder.messages.length);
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
    if (parts.length === 0) return this.builder.skip(`${readText(attachment.type)} attachment`);
    const typed = attachment.type === "queued_command" && parts.some(isFromPerson);
    addUserMessage(this.builder, { ...common, parts, typed });
  }

  /** Progress lines repeat some of a sub-agent's messages. Its own file, if there, has them all. */
  private readProgress({ type, agentId, message }: JsonObject, place: Place): void {
    if (type !== "agent_progress" || this.agentsWithFiles.has(agentId))
      return this.builder.skip("progress");
    this.agentsFromProgress.add(agentId);
    this.readRecord({ ...asObject(message), isSidechain: true, agentId }, place);
  }

  private readCompactionPoint(metadata: unknown, agent: string): void {
    const tokens = countsIn(metadata)("preTokens");
    if (dig(metadata, "trigger") !== "auto" || !tokens) return;
    const facts = this.builder.factsOf(agent);
    facts.autoCompactedAtTokens = Math.max(facts.autoCompactedAtTokens ?? 0, tokens);
  }
}

const isResult = ({ kind }: Part) => kind === "result";

function isFromPerson(part: Part): boolean {
  return !isResult(part) && !INJECTED.test(textOf(part));
}
