/** Copilot CLI's events.jsonl: which agent each event belongs to, and what holds for the session. */
import {
  asArray,
  asNumber,
  asObject,
  asString,
  dig,
  isObject,
  type JsonObject,
} from "../../base/json";
import { plural } from "../../base/wording";
import type { MessageFacts, TranscriptBuilder } from "../../transcript/builder";
import type { Content } from "../../transcript/parts";
import type { InnerUsage } from "../../transcript/transcript";
import { AgentNames, sessionName } from "../shared/agent-names";
import { CliThread } from "./cli-thread";
import { readKeyword, asText, readTime, withCost } from "../shared/fields";
import type { LogFormat, LogRecord, RecordReader } from "../format";
import { billAside } from "../shared/history";
import { readLooseContent } from "../shared/loose";
import { countsIn, usageReader } from "../shared/usage";

const OWN_TYPES = new Set<unknown>(["session.start", "user.message", "assistant.message"]);

/** The events that are known to give the model nothing, or only what another event has too. */
const UNSENT_TYPES = new RegExp(
  `^(?:${[
    "abort$",
    "(?:external_tool|hook|human_response|mcp|model|permission|subagent|tool|tool_search)\\.",
    "assistant\\.(?:turn_|reasoning$|fusion_)",
    "session\\.(?:\\w+_changed$|auto|canvas\\.|completion_|fusion_|model_|permission_|schedule_)",
    "session\\.(?:error|info|resume|task_complete|usage_checkpoint|warning)$",
  ].join("|")})`,
);

/** Copilot bills in billionths of a credit, and a credit is a cent. */
const UNITS_PER_DOLLAR = 1e11;

const COUNTS = {
  inputTokens: ["inputTokens"],
  cacheReadTokens: ["cacheReadTokens"],
  cacheWriteTokens: ["cacheWriteTokens"],
  outputTokens: ["outputTokens"],
  reasoningTokens: ["reasoningTokens"],
};
const readCounts = usageReader(COUNTS);
const readTotalCounts = usageReader(COUNTS, undefined, Infinity);

const dollarsIn = (bill: unknown) => (asNumber(dig(bill, "totalNanoAiu")) ?? 0) / UNITS_PER_DOLLAR;

const readUsage = (usage: unknown) =>
  withCost(readCounts(usage), dollarsIn(dig(usage, "copilotUsage")), dig(usage, "model"));

const readTotals = ({ modelMetrics }: JsonObject) =>
  Object.entries(asObject(modelMetrics) ?? {}).flatMap(
    ([model, metrics]) =>
      withCost(readTotalCounts(dig(metrics, "usage")), dollarsIn(metrics), model) ?? [],
  );

export const copilotCli: LogFormat = {
  id: "copilot-cli",
  title: "Copilot CLI",
  lines: {
    recognises: ({ type, data }) => OWN_TYPES.has(type) && isObject(data),
    start: (builder) => new EventReader(builder),
  },
};

class EventReader implements RecordReader {
  private readonly names = new AgentNames();
  private main: CliThread;
  private sessionCount = 0;
  /** Each is listed by its own id, and by that of the call that started it. */
  private readonly subAgents = new Map<unknown, CliThread>();
  private readonly tasks = new Map<unknown, string>();
  /** For each event, how many messages there were before it. */
  private readonly points = new Map<unknown, number>();
  private readonly assets = new Map<unknown, JsonObject>();
  /** Each session's latest, since they go on counting when it is resumed. */
  private readonly totals = new Map<CliThread, InnerUsage[]>();

  constructor(private readonly builder: TranscriptBuilder) {
    this.main = this.startThread(sessionName(1));
  }

  read({ value, place }: LogRecord): void {
    if (this.points.has(value.id)) return;
    if (value.id) this.points.set(value.id, this.builder.messages.length);
    const [type, data] = [asText(value.type), asObject(value.data) ?? {}];
    if (type === "subagent.started") return this.startSubAgent(value.agentId, data);
    const thread = this.threadOf(value.agentId ?? data.parentToolCallId);
    const facts = { place, audience: [thread.name], time: readTime(value.timestamp) };
    if (this.readSent(type, data, thread, facts) !== false) return;
    if (this.readFacts(type, data, thread) !== false) return;
    if (value.ephemeral || UNSENT_TYPES.test(type)) this.builder.skip(type);
    else this.builder.skipUnknown(type, value, place);
  }

  /** False for an event that does not change what is sent. */
  private readSent(
    type: string,
    data: JsonObject,
    thread: CliThread,
    facts: MessageFacts,
  ): false | void {
    switch (type) {
      case "system.message":
        return readKeyword(data.role) === "developer"
          ? thread.inject("instructions", data.content, facts)
          : thread.setSystemPrompt(data.content, facts);
      case "user.message":
        return thread.readPrompt(data, facts);
      case "assistant.message":
        for (const request of asArray(data.toolRequests) ?? []) {
          const task = asString(dig(request, "arguments", "prompt"));
          if (task) this.tasks.set(dig(request, "toolCallId"), task);
        }
        return thread.readReply(data, facts);
      case "tool.execution_complete":
        return thread.readResult(data, facts);
      case "system.notification":
        return thread.inject("agent", data.content, facts);
      case "instruction.update":
        return thread.inject("reminder", data.content, facts);
      case "session.mode_notice_delivered":
        return !data.instructionUpdatePersisted && thread.inject("reminder", data.content, facts);
      case "hook.end":
        // What other hooks add is in the prompt or result that they add it to.
        return (
          data.hookType === "sessionStart" &&
          thread.readStartHook(asText(dig(data, "output", "additionalContext")), facts)
        );
      case "skill.invoked":
      case "skill.invoked_ref":
        return thread.invokeSkill(data);
      case "skill.context_delivered":
      case "skill.context_delivered_ref":
        return thread.deliverSkill(asText(data.source).replace(/^skill-/, ""), data, facts);
      case "session.compaction_start":
        return thread.beginSummary();
      case "session.compaction_complete":
        billAside(this.builder, thread.name, readUsage(data.compactionTokensUsed));
        this.setWindow(thread, countsIn(data)("tokenLimit"));
        return thread.compact(data.success ? asString(data.summaryContent) : undefined, facts);
      case "session.context_cleared":
        return thread.rewind(undefined, facts);
      case "session.snapshot_rewind":
        return thread.rewind(this.points.get(data.upToEventId) ?? Infinity, facts);
      case "session.truncation": {
        const count = plural(countsIn(data)("messagesRemovedDuringTruncation") ?? 0, "message");
        const message = `the run dropped ${count} here without saying which, so later views still show them`;
        return void this.builder.problems.push({ place: facts.place, message });
      }
      default:
        return false;
    }
  }

  /** False for an event that says nothing that a transcript keeps. */
  private readFacts(type: string, data: JsonObject, thread: CliThread): false | void {
    const { builder } = this;
    switch (type) {
      case "session.start":
        if (++this.sessionCount > 1) this.main = this.startThread(sessionName(this.sessionCount));
        builder.project ??= asString(dig(data, "context", "cwd"));
        return this.setModel(data.selectedModel);
      case "session.model_change":
        return thread === this.main && this.setModel(data.newModel);
      case "session.auto_mode_resolved":
        return this.setModel(data.chosenModel);
      case "session.title_changed":
        return void (builder.title = asString(data.title));
      case "session.binary_asset":
        return void this.assets.set(data.assetId, data);
      case "session.usage_record":
      case "assistant.usage": {
        const usage = asObject(data.usage) ?? data;
        // The event that completes a compaction has its usage too.
        if (asText(usage.interactionType).endsWith("compaction")) return false;
        this.setWindow(thread, countsIn(usage)("maxPromptTokens"));
        return thread.readUsage(readUsage(usage), usage.apiCallId);
      }
      case "session.shutdown":
        this.totals.set(this.main, readTotals(data));
        return void (builder.totals = [...this.totals.values()].flat());
      default:
        return false;
    }
  }

  private setModel(model: unknown): void {
    if (typeof model === "string" && model !== "auto") this.builder.model = model;
  }

  private setWindow({ name }: CliThread, tokens: number | undefined): void {
    if (tokens) this.builder.factsOf(name).window = tokens;
  }

  private threadOf(id: unknown): CliThread {
    if (!id) return this.main;
    if (!this.subAgents.has(id)) this.startSubAgent(id, {});
    return this.subAgents.get(id) ?? this.main;
  }

  private startSubAgent(id: unknown, data: JsonObject): void {
    const { toolCallId, agentDisplayName, agentName } = data;
    const name = asString(agentDisplayName ?? agentName) || "sub-agent";
    const thread = this.startThread(this.names.take(name));
    thread.task = this.tasks.get(toolCallId);
    this.subAgents.set(id, thread).set(toolCallId, thread);
  }

  private startThread(name: string): CliThread {
    return new CliThread(this.builder, name, (list) => this.imagesIn(list));
  }

  /** Their bytes may be in an event of their own. Other attachments are spelled out in the prompt. */
  private imagesIn(list: unknown): Content[] {
    const files = (asArray(list) ?? []).map(
      (file) => this.assets.get(dig(file, "assetId")) ?? file,
    );
    return readLooseContent(files).filter(({ kind }) => kind === "image");
  }
}
