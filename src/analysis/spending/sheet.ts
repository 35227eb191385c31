import { remember } from "../../base/remember";
import type { Usage } from "../../transcript/transcript";
import type { Charge } from "./charges";
import {
  addEffect,
  addTotals,
  noTotals,
  SHEET_SPLITS,
  type Effect,
  type PlacedLine,
  type DaySheet,
  type SheetSplit,
  type Totals,
} from "./ledger";

/** Less than this is what arithmetic leaves over. */
const LEAST_DOLLARS = 1e-12;

/** A sheet while it is being filled in. */
export class OpenSheet {
  private readonly total = noTotals();
  private readonly times: DaySheet["times"] = [Infinity, -Infinity];
  private readonly dearest = { cycle: 1 };
  private readonly linesOf = remember<SheetSplit, Map<string, PlacedLine>>(() => new Map());
  private readonly effects = new Map<string, Effect>();
  private readonly used = new Set<string>();
  /** The most that has been added to each line or effect at once. */
  private readonly peaks = new Map<object, number>();

  constructor(private readonly day: string) {}

  addCall({ time, cost, cycle }: Charge, counts: Partial<Totals>): void {
    addTotals(this.total, { calls: 1, ...counts });
    this.times[0] = Math.min(this.times[0], time);
    this.times[1] = Math.max(this.times[1], time);
    this.place(this.dearest, cost ?? 0, cycle.number);
  }

  addUsage(usage: Usage, cost: number): void {
    const { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens } = usage;
    addTotals(this.total, { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens, cost });
  }

  add(split: SheetSplit, name: string, tokens: number, cost: number, cycle: number): void {
    if (tokens === 0 && Math.abs(cost) < LEAST_DOLLARS) return;
    const lines = this.linesOf(split);
    let line = lines.get(name);
    if (!line) lines.set(name, (line = { name, tokens: 0, cost: 0, cycle }));
    line.tokens += tokens;
    line.cost += cost;
    this.place(line, cost, cycle);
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

  noteUse(name: string | undefined): void {
    if (name !== undefined) this.used.add(name);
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

  private place(placed: { cycle: number }, amount: number, cycle: number): void {
    if (amount <= (this.peaks.get(placed) ?? -Infinity)) return;
    this.peaks.set(placed, amount);
    placed.cycle = cycle;
  }
}
