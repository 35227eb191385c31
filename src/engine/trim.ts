/** Rule 3: old results give way to a placeholder. */
import type { TrimSettings } from "../policy/presets";
import type { Sizes } from "../tokens/sizes";
import type { CallPart, ResultPart } from "../transcript/parts";
import { totalSaved, type Change, type Entry } from "./lifetimes";

export const EMPTY_ARGUMENTS = "{}";
const EMPTY_CALL: CallPart = { kind: "call", id: "", tool: "", args: EMPTY_ARGUMENTS };

/** The results that one rule is yet to trim, oldest first, with what trimming each would save. */
interface Queue {
  readonly afterCycles: number;
  readonly batch: number;
  readonly waiting: Map<Entry, { part: ResultPart; savedTokens: number }>;
}

export class Trimmer {
  private readonly general: Queue;
  /** Undefined for a tool that is never trimmed. */
  private readonly byTool = new Map<string | undefined, Queue | undefined>();
  private readonly queues: Queue[];
  private readonly placeholderTokens: number;

  constructor(
    readonly settings: TrimSettings,
    private readonly sizes: Sizes,
  ) {
    const { afterCycles, batch, tools } = settings;
    this.placeholderTokens = sizes.text(settings.placeholder);
    this.general = { afterCycles, batch, waiting: new Map() };
    for (const [tool, rule] of Object.entries(tools)) {
      this.byTool.set(
        tool,
        rule ? { afterCycles, batch: 1, ...rule, waiting: new Map() } : undefined,
      );
    }
    this.queues = [this.general, ...this.byTool.values()].filter((queue) => queue !== undefined);
  }

  /** Starts the clock on a result that has just been sent for the first time. */
  track(entry: Entry): void {
    const { trimmable: part, trimmableTokens } = entry.arrival;
    if (!part || entry.category === "trimmed") return;
    const savedTokens = trimmableTokens - totalSaved(entry.changes) - this.placeholderTokens;
    if (savedTokens > 0) this.queueOf(part)?.waiting.set(entry, { part, savedTokens });
  }

  /** Stops waiting for a result that was trimmed or has left the view. */
  forget(entry: Entry): void {
    const part = entry.arrival.trimmable;
    if (part) this.queueOf(part)?.waiting.delete(entry);
  }

  /** The first result in the view that is still to be trimmed. */
  next(): Entry | undefined {
    let first: Entry | undefined;
    for (const { waiting } of this.queues) {
      for (const entry of waiting.keys()) {
        if (entry.protections > 0) continue;
        if (!first || entry.position < first.position) first = entry;
        break;
      }
    }
    return first;
  }

  plan(step: number): Change[] {
    const changes: Change[] = [];
    for (const { afterCycles, batch, waiting } of this.queues) {
      // The oldest must have waited out the batch. Then all that are due go with it.
      let ageNeeded = afterCycles + batch - 1;
      for (const [entry, { part, savedTokens }] of waiting) {
        if (entry.protections > 0) continue;
        if (step - entry.unit.from < ageNeeded) break;
        ageNeeded = afterCycles;
        changes.push({
          entry,
          part,
          rule: "trim",
          step,
          savedTokens,
          placeholder: this.settings.placeholder,
        });
        if (this.settings.arguments) changes.push(...this.emptyArguments(entry, part, step));
      }
    }
    return changes;
  }

  private emptyArguments(result: Entry, { call }: ResultPart, step: number): Change[] {
    const [entry] = result.unit.entries;
    if (!call || !entry || result.message.role !== "tool" || entry.protections > 0) return [];
    const savedTokens =
      this.sizes.part(call) -
      totalSaved(entry.changes.filter(({ part }) => part === call)) -
      this.sizes.part(EMPTY_CALL);
    return call.args === EMPTY_ARGUMENTS
      ? []
      : [{ entry, part: call, rule: "arguments", step, savedTokens }];
  }

  private queueOf(part: ResultPart): Queue | undefined {
    const { byTool, general } = this;
    return byTool.size > 0 && byTool.has(part.tool) ? byTool.get(part.tool) : general;
  }
}
