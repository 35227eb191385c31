/** Claude Code's sub-agents: which records are theirs, and where those stand in the session. */
import { appendTo } from "../../base/collections";
import { asString, dig, type JsonObject } from "../../base/json";
import { isCall, joinText, type Part } from "../../transcript/parts";
import { MAIN_AGENT } from "../../transcript/transcript";
import { AgentNames } from "../shared/agent-names";
import { readBlocks } from "../anthropic/content";
import { readTime } from "../shared/fields";
import type { LogRecord } from "../format";

const SPAWNING_TOOLS = new Set(["Task", "Agent"]);

/** Tells which agent a Claude Code record belongs to, and names each sub-agent after its task. */
export class SubAgents {
  private readonly byAgentId = new Map<string, string>();
  /** Version 1 gives sub-agents no id, so they are traced through their parent links. */
  private readonly byUuid = new Map<unknown, string>();
  /** Descriptions of the tasks not yet started, by prompt. */
  private readonly tasks = new Map<string, string[]>();
  private readonly names = new AgentNames();

  noteTasks(parts: readonly Part[]): void {
    for (const { tool, raw } of parts.filter(isCall)) {
      if (!SPAWNING_TOOLS.has(tool)) continue;
      const prompt = asString(dig(raw, "input", "prompt"));
      const description = asString(dig(raw, "input", "description"));
      if (prompt && description) appendTo(this.tasks, prompt, description);
    }
  }

  agentOf(record: JsonObject): string {
    if (record.isSidechain !== true) return MAIN_AGENT;
    const id = asString(record.agentId);
    const known = id
      ? this.byAgentId.get(id)
      : this.byUuid.get(record.parentUuid ?? record.logicalParentUuid);
    const name = known ?? this.nameNewAgent(record, id);
    if (id) this.byAgentId.set(id, name);
    else this.byUuid.set(record.uuid, name);
    return name;
  }

  /** A sub-agent's first message is the prompt of the call that started it. */
  private nameNewAgent(first: JsonObject, id: string | undefined): string {
    const prompt = joinText(readBlocks(dig(first, "message", "content")));
    return this.names.take(this.tasks.get(prompt)?.shift() ?? (id ? `agent-${id}` : "sub-agent"));
  }
}

/** Records from sub-agents' own files, which wait for their place in the session by time. */
export class Companions {
  /** Records were merged in another order than a fresh reading would give, as when files grow together. */
  isOutOfOrder = false;
  /** The latest first. */
  private waiting: { record: LogRecord; time: number }[] = [];
  private readonly lastTimes = new Map<string, number>();
  private merged = { time: -1, file: "" };
  /** The time of the session's latest record, and what that was at its latest message. */
  private clock = 0;
  private lastMessageAt = 0;

  add(records: readonly LogRecord[]): void {
    const timed = records.map((record) => {
      const { file } = record.place;
      // Never decreasing, so that sorting keeps each file in its own order.
      const time = Math.max(this.lastTimes.get(file) ?? 0, readTime(record.value.timestamp) ?? 0);
      this.lastTimes.set(file, time);
      this.isOutOfOrder ||=
        time < this.lastMessageAt || (time <= this.merged.time && file !== this.merged.file);
      return { record, time };
    });
    this.waiting = [...this.waiting.reverse(), ...timed].sort((a, b) => a.time - b.time).reverse();
  }

  /** Takes those that belong before this record of the session. */
  takeBefore({ value }: LogRecord): LogRecord[] {
    this.clock = Math.max(this.clock, readTime(value.timestamp) ?? 0);
    if (value.message ?? value.attachment) {
      this.isOutOfOrder ||= this.clock <= this.merged.time;
      this.lastMessageAt = this.clock;
    }
    return this.take(this.clock);
  }

  take(before = Infinity): LogRecord[] {
    const taken = [];
    for (let next; (next = this.waiting.at(-1)) && next.time < before; this.waiting.pop()) {
      this.merged = { time: next.time, file: next.record.place.file };
      taken.push(next.record);
    }
    return taken;
  }
}
