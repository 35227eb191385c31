/** Enters a recorded run's calls in a ledger, a sheet for each day. */
import { hashOf } from "../../base/hash";
import { stringifyJson } from "../../base/json";
import { remember } from "../../base/remember";
import type { Replay } from "../../replay/replay";
import { isCall } from "../../transcript/parts";
import { usageOf, type Cycle, type Transcript } from "../../transcript/transcript";
import { carry, type Carriage } from "./carry";
import { chargesOf, type Charge } from "./charges";
import {
  addEffect,
  addTotals,
  dayOf,
  noTotals,
  SHEET_SPLITS,
  UNKNOWN,
  type ContentKind,
  type DaySheet,
  type Effect,
  type PlacedLine,
  type RunLedger,
  type SheetSplit,
} from "./ledger";
import { serverOfCall, skillOf } from "./names";
import { piecesOf } from "./pieces";
import { effectsOn } from "./what-ifs";

/** A smaller amount is only a rounding error. */
const LEAST_DOLLARS = 1e-12;

/** A call's key, which is the same in every log that repeats it. Without an id or a time, only its place tells it apart. */
export function keyOf({ id, reply, usage, number, model }: Cycle): number {
  const callIds = reply?.parts.filter(isCall).map(({ id }) => id);
  const mark = id ?? (reply?.time ? [reply.time, callIds, usage] : [reply?.place ?? number]);
  return hashOf(stringifyJson([mark, model, usage?.inputTokens]));
}

/** `agents` are its replays as recorded. `isCounted` is asked once of each call that was made. */
export function book(
  { format, project, cycles, totals }: Transcript,
  agents: readonly Replay[],
  isCounted: (cycle: Cycle) => boolean,
): RunLedger {
  const hasUsage = totals.length > 0 || cycles.some(usageOf);
  const sheets = new Map<string, OpenSheet>();
  const sheetOf = (day: string) => sheets.get(day) ?? sheets.set(day, new OpenSheet(day)).get(day);

  for (const replay of agents) {
    const charges = chargesOf(replay, hasUsage);
    const days = charges.map((charge) =>
      charge && isCounted(charge.cycle) ? dayOf(charge.time) : undefined,
    );
    if (!days.some(Boolean)) continue;
    const sheetAt = days.map((day) => (day === undefined ? undefined : sheetOf(day)));
    const cycleAt = (step: number) => replay.agent.cycles[step]?.number ?? 1;

    charges.forEach((charge, step) => charge && sheetAt[step]?.addCall(charge));
    const pieces = piecesOf(replay, project);
    const carriages = carry(pieces, charges, days);
    for (const carriage of carriages)
      sheetAt[carriage.step]?.addCarriage(carriage, cycleAt(carriage.step));
    for (const effect of effectsOn({ format, replay, charges, pieces, carriages }))
      sheetAt[effect.step]?.addEffect(effect, cycleAt(effect.step));
  }
  return {
    format,
    project: project ?? UNKNOWN,
    sheets: Array.from(sheets.values(), (sheet) => sheet.close()),
  };
}

/** A sheet while it is being filled in. */
class OpenSheet {
  private readonly total = noTotals();
  private readonly times: DaySheet["times"] = [Infinity, -Infinity];
  private readonly dearest = { cycle: 1 };
  private readonly linesOf = remember<SheetSplit, Map<string, PlacedLine>>(() => new Map());
  private readonly effects = new Map<string, Effect>();
  private readonly used = new Set<string>();
  /** The most that has been added to each line or effect at once. */
  private readonly peaks = new Map<object, number>();

  constructor(private readonly day: string) {}

  addCall(charge: Charge): void {
    const { cycle, time, usage, cost, miss, inner, isEstimated } = charge;
    const addContent = (name: ContentKind, tokens: number, cost: number) =>
      this.add("content", name, tokens, cost, cycle.number);
    const isUnpriced = cost === null || inner.some(({ cost }) => cost === null);
    addTotals(this.total, { calls: 1, unpricedCalls: +isUnpriced, estimatedCalls: +isEstimated });
    this.times[0] = Math.min(this.times[0], time);
    this.times[1] = Math.max(this.times[1], time);
    this.place(this.dearest, cost ?? 0, cycle.number);

    for (const each of [charge, ...inner]) {
      const { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens = 0 } = each.usage;
      const [tokens, cost] = [inputTokens + outputTokens, each.cost ?? 0];
      addTotals(this.total, { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens, cost });
      this.add("model", each.model.id || UNKNOWN, tokens, cost, cycle.number);
      if (each !== charge) addContent("Searches and inner calls", tokens, cost);
    }
    addContent("Output", usage.outputTokens ?? 0, charge.outputCost);
    addContent("Searches and inner calls", 0, charge.searchCost);
    if (miss) {
      const extraCost = miss.tokens * (charge.freshRate - charge.readRate);
      this.add("cacheMiss", miss.cause, miss.tokens, extraCost, cycle.number);
    }
    for (const call of cycle.reply?.parts.filter(isCall) ?? []) {
      const name = serverOfCall(call) ?? skillOf(call);
      if (name !== undefined) this.used.add(name);
    }
  }

  addCarriage({ piece, tokens, cost }: Carriage, cycle: number): void {
    for (const split of ["content", "tool", "mcpServer", "file"] as const) {
      const name = piece[split];
      if (name) this.add(split, name, tokens, cost, cycle);
    }
  }

  addEffect(effect: Omit<Effect, "cycle">, cycle: number): void {
    const { remedy, subject } = effect;
    const key = `${remedy} ${subject}`;
    let sum = this.effects.get(key);
    if (!sum)
      this.effects.set(key, (sum = { remedy, subject, saving: 0, harms: 0, chances: 0, cycle }));
    addEffect(sum, effect);
    this.place(sum, effect.saving, cycle);
  }

  close(): DaySheet {
    const { day, times, total, dearest } = this;
    const by = SHEET_SPLITS.map((split) => [split, [...this.linesOf(split).values()]]);
    return {
      day,
      times,
      total,
      cycle: dearest.cycle,
      by: Object.fromEntries(by) as DaySheet["by"],
      effects: [...this.effects.values()],
      used: [...this.used],
    };
  }

  private add(split: SheetSplit, name: string, tokens: number, cost: number, cycle: number): void {
    if (tokens === 0 && Math.abs(cost) < LEAST_DOLLARS) return;
    const lines = this.linesOf(split);
    let line = lines.get(name);
    if (!line) lines.set(name, (line = { name, tokens: 0, cost: 0, cycle }));
    line.tokens += tokens;
    line.cost += cost;
    this.place(line, cost, cycle);
  }

  /** Points a line or effect at the cycle that added most to it. */
  private place(placed: { cycle: number }, amount: number, cycle: number): void {
    if (amount <= (this.peaks.get(placed) ?? -Infinity)) return;
    this.peaks.set(placed, amount);
    placed.cycle = cycle;
  }
}
