import { asObject, asString, dig, isSameJson, type JsonObject } from "../../base/json";
import type { TranscriptBuilder, Writable } from "../../transcript/builder";
import type { Cycle, Usage } from "../../transcript/transcript";
import { billAside } from "../shared/history";
import { tierOf, usageReader } from "../shared/usage";

const readUsage = usageReader({
  inputTokens: ["input_tokens"],
  cacheReadTokens: ["cached_input_tokens"],
  cacheWriteTokens: ["cache_write_input_tokens"],
  outputTokens: ["output_tokens"],
  reasoningTokens: ["reasoning_output_tokens"],
});

/** Gives each of Codex's calls its usage, which follows the reply or in some releases precedes it. */
export class CallUsage {
  /** The class of service that the thread asks for. */
  tier: string | undefined;
  private latest: Writable<Cycle> | undefined;
  private awaitsUsage = false;
  private early: Usage | undefined;
  private runningTotal: unknown;
  /** Newer releases write a record for each call, and the same counts again in an event. */
  private hasRecords = false;

  constructor(private readonly builder: TranscriptBuilder) {}

  noteCall(cycle: Writable<Cycle>): void {
    cycle.usage = this.early;
    this.latest = cycle;
    this.awaitsUsage = !this.early;
    this.early = undefined;
  }

  /** Usage never belongs to a call on the other side of a prompt, a compaction or a rewind. */
  noteBreak(): void {
    this.awaitsUsage = false;
    this.early = undefined;
  }

  readRecord(record: JsonObject): void {
    this.hasRecords = true;
    const usage = this.usageIn(record.usage, record);
    if (!usage || this.give(usage)) return;
    // A call that left no reply was a compaction on the server.
    if (this.latest)
      billAside(this.builder, this.latest.agent, { ...usage, model: asString(record.model) });
  }

  /** `isCopy` is whether it is a fork's copy of its parent's event. */
  readEvent(event: JsonObject, isCopy: boolean): void {
    const total = asObject(dig(event, "info", "total_token_usage"));
    const usage = this.usageIn(dig(event, "info", "last_token_usage"), event);
    // An event that leaves the running total as it was repeats the one before it.
    const isRepeat = isCopy || this.hasRecords || (total && isSameJson(total, this.runningTotal));
    this.runningTotal = total ?? this.runningTotal;
    if (usage && !isRepeat && !this.give(usage)) this.early = usage;
  }

  private give(usage: Usage): boolean {
    if (!this.latest || !this.awaitsUsage) return false;
    this.latest.usage = usage;
    this.awaitsUsage = false;
    return true;
  }

  private usageIn(counts: unknown, { service_tier }: JsonObject): Usage | undefined {
    const usage = readUsage(counts);
    const tier = tierOf(service_tier ?? this.tier);
    return usage && tier ? { ...usage, tier } : usage;
  }
}
