/** Adds up ledgers, one at a time. It keeps only sums, so no ledger need be kept. */
import { runLabel } from "../../base/wording";
import { advise, type Advice, type ProjectEffect } from "./advice";
import {
  addEffect,
  addTotals,
  noTotals,
  SHEET_SPLITS,
  UNKNOWN,
  type Effect,
  type Ledger,
  type SplitLine,
  type PlacedLine,
  type RunLedger,
  type DaySheet,
  type Totals,
} from "./ledger";

export const SPLITS = ["day", "project", "run", ...SHEET_SPLITS] as const;
export type Split = (typeof SPLITS)[number];

export interface Filter {
  /** The first day, as 2026-01-31. Calls without a time are then left out. */
  readonly since?: string;
  readonly project?: string;
}

/** A file that could not be read whole, and why. */
export interface Unread {
  readonly file: string;
  readonly message: string;
}

export interface Report {
  readonly total: Totals & { readonly runs: number };
  /** Days are in their order, and all else has the dearest first. */
  readonly by: Readonly<Record<Split, readonly SplitLine[]>>;
  readonly advice: readonly Advice[];
  readonly unread: readonly Unread[];
}

/** A sheet, with the run that it belongs to. */
export interface RunSheet extends DaySheet {
  readonly file: string;
  readonly run: RunLedger;
}

export function sheetsIn({ file, runs }: Ledger, { since, project }: Filter): RunSheet[] {
  return runs
    .filter((run) => project === undefined || run.project === project)
    .flatMap((run) => run.sheets.map((sheet) => ({ ...sheet, file, run })))
    .filter(({ day }) => since === undefined || (day !== UNKNOWN && day >= since));
}

export const runName = ({ file, run }: RunSheet) => runLabel({ file, run: run.number });

export function linesOn(sheet: RunSheet, split: Split): readonly PlacedLine[] {
  if (split !== "day" && split !== "project" && split !== "run") return sheet.by[split];
  const { day, run, total, cycle } = sheet;
  const name = split === "day" ? day : split === "project" ? run.project : runName(sheet);
  return [{ name, tokens: total.inputTokens + total.outputTokens, cost: total.cost, cycle }];
}

export const effectKey = (
  { format, project }: Pick<RunLedger, "format" | "project">,
  { remedy, subject }: Effect,
) => `${format}\n${remedy}\n${project}\n${subject}`;

/** Sums by name. */
export class Lines {
  private readonly sums = new Map<string, SplitLine>();

  add(lines: readonly SplitLine[]): void {
    for (const { name, tokens, cost } of lines) {
      let sum = this.sums.get(name);
      if (!sum) this.sums.set(name, (sum = { name, tokens: 0, cost: 0 }));
      sum.tokens += tokens;
      sum.cost += cost;
    }
  }

  dearestFirst(): SplitLine[] {
    return Array.from(this.sums.values(), (sum) => ({
      ...sum,
      tokens: Math.round(sum.tokens),
    })).sort((a, b) => b.cost - a.cost || b.tokens - a.tokens);
  }
}

export class ReportBuilder {
  private readonly total = { runs: 0, ...noTotals() };
  private readonly lines = SPLITS.map((split) => [split, new Lines()] as const);
  private readonly effects = new Map<string, ProjectEffect>();
  private readonly usedIn = new Map<string, Set<string>>();
  private readonly unread: Unread[] = [];

  constructor(private readonly filter: Filter = {}) {}

  add(ledger: Ledger): this {
    const sheets = sheetsIn(ledger, this.filter);
    if (ledger.fault) this.unread.push({ file: ledger.file, message: ledger.fault });
    this.total.runs += new Set(sheets.map(({ run }) => run)).size;
    for (const sheet of sheets) {
      const { format, project } = sheet.run;
      addTotals(this.total, sheet.total);
      for (const [split, lines] of this.lines) lines.add(linesOn(sheet, split));
      for (const name of sheet.used)
        this.usedIn.set(name, (this.usedIn.get(name) ?? new Set<string>()).add(project));
      for (const effect of sheet.effects) {
        const key = effectKey(sheet.run, effect);
        const sum = this.effects.get(key);
        if (sum) addEffect(sum, effect);
        else this.effects.set(key, { ...effect, format, project });
      }
    }
    return this;
  }

  /** The report's advice, each with the effects that it rests on. */
  groundedAdvice() {
    return advise(this.effects.values(), this.usedIn, this.total.cost);
  }

  report(): Report {
    const by = Object.fromEntries(
      this.lines.map(([split, lines]) => [split, lines.dearestFirst()]),
    ) as Record<Split, SplitLine[]>;
    by.day.sort((a, b) => (a.name < b.name ? -1 : 1));
    const advice = this.groundedAdvice().map(({ advice }) => advice);
    return { total: { ...this.total }, by, advice, unread: [...this.unread] };
  }
}
