/**
 * Claude Code session logs. They are read in file order: parallel calls fork the `parentUuid`
 * tree, so walking it back from the last line would lose results.
 */
import type { Place } from "../../base/error";
import { asArray, asObject, asString, dig, type JsonObject } from "../../base/json";
import { remember } from "../../base/remember";
import type { Added, MessageFacts, TranscriptBuilder } from "../../transcript/builder";
import { injectedKindIn, injectedKindOf } from "../../transcript/injected";
import { textOf, type Part } from "../../transcript/parts";
import { MAIN_AGENT, type Message } from "../../transcript/transcript";
import { readBlocks } from "../anthropic/content";
import { readAttachment, SystemTurns } from "./attachments";
import { Branches } from "./branches";
import { AgentInput } from "./input";
import { Prompts } from "./prompts";
import { subagentFolder } from "./sub-agent-folder";
import { SubAgents, Companions } from "./sub-agents";
import { readTotals } from "./totals";
import { expectObject, readKeyword, asText, readTime } from "../shared/fields";
import type { LogFormat, LogRecord, RecordReader } from "../format";
import { countsIn, readAnthropicUsage } from "../shared/usage";
import { splitResults } from "../shared/user-message";

/** Precedes a command such as /model, which runs locally and asks nothing of the model. */
const LOCAL_COMMAND_CAVEAT = /^(?:<local-command-caveat>|Caveat: The messages below)/;

/** Records that hold nothing that is sent, or only what another record has too. */
const BOOKKEEPING = new Set([
  ...["agent-color", "agent-name", "agent-setting", "api-request-blob", "api-request-route"],
  ...["api_error", "atis-latch", "attribution-snapshot", "away_summary", "bridge_status"],
  ...["call-started", "file-history-delta", "file-history-snapshot", "informational"],
  ...["last-prompt", "mode", "permission-mode", "pr-link", "queue-operation"],
  ...["stop_hook_summary", "tag", "tools-used", "turn_duration", "worktree-state"],
]);

export const claudeCode: LogFormat = {
  id: "claude-code",
  title: "Claude Code",
  lines: {
    recognises: (record) =>
      (["user", "assistant"].includes(readKeyword(record.type)) &&
        dig(record, "message", "content") !== undefined) ||
      // Many of its logs hold nothing but such bookkeeping.
      (record.type === "summary" && "leafUuid" in record) ||
      record.type === "file-history-snapshot",
    start: (builder, opening) => new SessionReader(builder, opening),
    companionFolder: subagentFolder,
  },
};

class SessionReader implements RecordReader {
  private readonly subAgents = new SubAgents();
  private readonly inputOf = remember<string, AgentInput>(() => new AgentInput(this.builder));
  private readonly prompts: Prompts;
  private readonly systemTurns = new SystemTurns();
  /** The messages that each record added. */
  private readonly byUuid = new Map<unknown, readonly Message[]>();
  /** One call spans several lines that share a message id. */
  private readonly replies = new Map<string, Added>();
  private readonly callIds = new Set<unknown>();
  private readonly titles: { own?: string; byModel?: string } = {};
  /** The key is the record that a summary ends at, which may be in another log. */
  private readonly summaries = new Map<unknown, string | undefined>();
  private readonly caveatUuids = new Set<unknown>();
  private readonly branches = new Branches();
  private readonly companions = new Companions();
  private readonly agentsWithFiles = new Set<unknown>();
  private readonly agentsFromProgress = new Set<unknown>();

  constructor(
    private readonly builder: TranscriptBuilder,
    opening: readonly LogRecord[],
  ) {
    this.prompts = new Prompts(builder);
    this.systemTurns.lookAhead(opening);
  }

  get isOutOfOrder(): boolean {
    return (
      this.companions.isOutOfOrder ||
      this.systemTurns.wasMisjudged ||
      [...this.agentsFromProgress].some((id) => this.agentsWithFiles.has(id))
    );
  }

  addCompanion(records: readonly LogRecord[]): void {
    this.companions.add(records);
    this.systemTurns.lookAhead(records);
    for (const { value } of records) this.agentsWithFiles.add(value.agentId);
  }

  read(record: LogRecord): void {
    this.readCompanions(this.companions.takeBefore(record));
    this.readRecord(record.value, record.place);
  }

  catchUp(): void {
    this.readCompanions(this.companions.take());
    const [, summary] = [...this.summaries].findLast(([leaf]) => this.byUuid.has(leaf)) ?? [];
    this.builder.title = this.titles.own ?? this.titles.byModel ?? summary;
  }

  private readCompanions(records: readonly LogRecord[]): void {
    for (const { value, place } of records)
      this.builder.tolerate(() => this.readRecord({ ...value, isSidechain: true }, place));
  }

  private readRecord(record: JsonObject, place: Place): void {
    // A resumed session repeats earlier lines.
    if (this.byUuid.has(record.uuid)) return;
    const agent = this.subAgents.agentOf(record);
    const time = readTime(record.timestamp);
    const facts = { dialect: "anthropic", place, audience: [agent], time } as const;
    const added = this.readKind(record, agent, facts);
    if (typeof record.uuid === "string") this.byUuid.set(record.uuid, added);
    if (agent === MAIN_AGENT) this.branches.note(record, added);
    this.builder.project ??= asString(record.cwd);
  }

  /** Returns the messages that the record adds. */
  private readKind(record: JsonObject, agent: string, facts: MessageFacts): Message[] {
    const type = readKeyword(record.type);
    if (type === "user") return this.readUser(record, agent, facts);
    if (type === "assistant") return this.readAssistant(record, agent, facts);
    if (type === "attachment") return this.readAttachment(record, agent, facts);

    const kind = asText(record.subtype ?? record.type) || "untyped";
    if (kind === "local_command") return this.readLocalCommand(record, agent, facts);
    if (kind === "progress") this.readProgress(asObject(record.data) ?? {}, facts.place);
    else if (record.compactMetadata) this.readCompaction(record.compactMetadata, agent);
    else if (record.microcompactMetadata)
      this.readClearing(record.microcompactMetadata, agent, facts);
    else if (kind === "api-request-shape") this.prompts.noteShape(record, facts.place);
    else if (kind === "api-request") this.prompts.noteRequest(record);
    else if (kind === "cost-state") this.builder.totals = readTotals(record);
    else if (kind === "custom-title") this.titles.own = asString(record.customTitle);
    else if (kind === "ai-title") this.titles.byModel = asString(record.aiTitle);
    else if (kind === "summary") this.summaries.set(record.leafUuid, asString(record.summary));
    else if (BOOKKEEPING.has(kind)) this.builder.skip(kind);
    else this.builder.skipUnknown(kind, record, facts.place);
    return [];
  }

  private readUser(record: JsonObject, agent: string, facts: MessageFacts): Message[] {
    const parts = readBlocks(expectObject(record.message, facts.place, '"message"').content);
    const compaction = record.isCompactSummary === true;
    if (record.isMeta && parts.some((part) => LOCAL_COMMAND_CAVEAT.test(textOf(part)))) {
      this.caveatUuids.add(record.uuid);
    }
    const isLocalCommand =
      this.caveatUuids.has(record.parentUuid) && parts.some((part) => textOf(part).startsWith("<"));
    const typed = !record.isMeta && !compaction && !isLocalCommand && parts.some(isFromPerson);
    const isPrompt = agent === MAIN_AGENT && !compaction && !parts.some(isResult);
    const rewindsTo = isPrompt ? this.branches.rewindBy(record) : undefined;
    if (rewindsTo !== undefined) this.builder.rewind(rewindsTo, facts);

    const fallback = isLocalCommand || this.caveatUuids.has(record.uuid) ? "command" : "reminder";
    const injected = typed || compaction ? undefined : (injectedKindIn(parts) ?? fallback);
    return splitResults({ role: "user", parts, typed, compaction, injected, ...facts }).map(
      (draft) => this.inputOf(agent).addUser(draft),
    );
  }

  private readLocalCommand({ content }: JsonObject, agent: string, facts: MessageFacts): Message[] {
    const parts = readBlocks(content);
    return [this.inputOf(agent).addUser({ ...facts, role: "user", parts, injected: "command" })];
  }

  private readAssistant(record: JsonObject, agent: string, facts: MessageFacts): Message[] {
    const message = expectObject(record.message, facts.place, '"message"');
    const parts = readBlocks(message.content);
    const usage = readAnthropicUsage(message.usage);
    this.subAgents.noteTasks(parts);

    const key = typeof message.id === "string" ? `${agent}\n${message.id}` : undefined;
    const earlier = key && this.replies.get(key);
    if (earlier) {
      this.builder.extend(earlier.message, parts);
      // Input is the same on every line of a call, while output grows.
      if (earlier.cycle && usage) earlier.cycle.usage = usage;
      return [];
    }
    // A side question's file starts with a copy of the conversation that it branched from.
    const isCall = message.model !== "<synthetic>" && !this.callIds.has(message.id);
    if (key) this.callIds.add(message.id);
    if (isCall) this.prompts.apply(record, agent, facts);
    this.inputOf(agent).noteReply();
    const audience = record.isApiErrorMessage ? [] : facts.audience;
    const added = this.builder.add(
      { role: "assistant", author: agent, parts, ...facts, audience },
      isCall ? { id: asString(message.id), model: asString(message.model), usage } : undefined,
    );
    if (key) this.replies.set(key, added);
    return [added.message];
  }

  private readAttachment(record: JsonObject, agent: string, facts: MessageFacts): Message[] {
    const type = asText(dig(record, "attachment", "type"));
    this.systemTurns.note(record);
    const attachment = readAttachment(record, this.systemTurns.applyTo(record));
    const input = this.inputOf(agent);
    if (type === "queued_command" && attachment && isQueuedPrompt(record))
      return [input.addUser({ ...facts, role: "user", parts: attachment.parts, typed: true })];
    if (attachment?.parts.length)
      return [input.addAttachment(attachment, facts, "rendered" in record)];

    if (type === "prompt_snapshot")
      this.prompts.noteSnapshot(record.attachment, agent, facts.place);
    else if (attachment) this.builder.skip(`${type} attachment`);
    else this.builder.skipUnknown(`${type} attachment`, record.attachment, facts.place);
    return [];
  }

  /** Progress lines repeat some of a sub-agent's messages. Its own file, if there, has them all. */
  private readProgress({ type, agentId, message }: JsonObject, place: Place): void {
    if (type !== "agent_progress" || this.agentsWithFiles.has(agentId))
      return this.builder.skip("progress");
    this.agentsFromProgress.add(agentId);
    this.readRecord({ ...asObject(message), isSidechain: true, agentId }, place);
  }

  private readCompaction(metadata: unknown, agent: string): void {
    const kept = this.keptBy(metadata).flatMap((uuid) => this.byUuid.get(uuid) ?? []);
    this.inputOf(agent).startCompaction(kept.sort((a, b) => a.index - b.index));
    const tokens = countsIn(metadata)("preTokens");
    if (dig(metadata, "trigger") !== "auto" || !tokens) return;
    const facts = this.builder.factsOf(agent);
    facts.autoCompactedAtTokens = Math.max(facts.autoCompactedAtTokens ?? 0, tokens);
  }

  /** The records that a compaction keeps. Earlier releases name only the first and the last. */
  private keptBy(metadata: unknown): unknown[] {
    const listed = asArray(dig(metadata, "preservedMessages", "uuids"));
    const { headUuid, tailUuid } = asObject(dig(metadata, "preservedSegment")) ?? {};
    if (listed || !this.byUuid.has(headUuid)) return listed ?? [];
    const uuids = [...this.byUuid.keys()];
    return uuids.slice(uuids.indexOf(headUuid), uuids.indexOf(tailUuid) + 1);
  }

  private readClearing(metadata: unknown, agent: string, facts: MessageFacts): void {
    for (const id of asArray(dig(metadata, "compactedToolIds")) ?? [])
      this.inputOf(agent).clearResult(id, facts);
  }
}

const isResult = ({ kind }: Part) => kind === "result";
const isFromPerson = (part: Part) => !isResult(part) && !injectedKindOf(part);

/** What is queued while the agent works is a person's prompt, or news from a background task. */
const isQueuedPrompt = ({ attachment }: JsonObject) =>
  readBlocks(dig(attachment, "prompt")).some(isFromPerson);
