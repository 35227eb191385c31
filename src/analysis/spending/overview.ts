/** A report for a screen, on which each line leads to its runs. */
import type { Ledger, SplitLine } from "./ledger";
import {
  effectKey,
  Lines,
  linesOn,
  runName,
  sheetsIn,
  SPLITS,
  ReportBuilder,
  type Filter,
  type Report,
  type RunSheet,
  type Split,
} from "./report";

/** No list on the screen is longer. An export as JSON has every line. */
const MOST_LINES = 500;

export interface Overview {
  readonly report: Report;
  /** What each day's cost was made of. */
  readonly contentByDay: Readonly<Record<string, readonly SplitLine[]>>;
  /** All of them, whatever the filter. */
  readonly projects: readonly string[];
}

/** A line of a split, all of a split, or a piece of advice by its text. */
export type Selector =
  { readonly split: Split; readonly name?: string } | { readonly advice: string };

/** One run's part in a line. */
export interface RunPart {
  readonly name: string;
  readonly file: string;
  readonly run: number | undefined;
  readonly project: string;
  /** The day on which the run has most of that part. */
  readonly day: string;
  readonly cycle: number;
  readonly dollars: number;
}

export const builderOf = (ledgers: readonly Ledger[], filter: Filter) =>
  ledgers.reduce((builder, ledger) => builder.add(ledger), new ReportBuilder(filter));

export function overviewOf(ledgers: readonly Ledger[], filter: Filter): Overview {
  const report = builderOf(ledgers, filter).report();
  const by = { ...report.by };
  for (const split of SPLITS) if (split !== "day") by[split] = by[split].slice(0, MOST_LINES);

  const days = new Map(by.day.map(({ name }) => [name, new Lines()]));
  for (const ledger of ledgers)
    for (const sheet of sheetsIn(ledger, filter)) days.get(sheet.day)?.add(sheet.by.content);
  const projects = ledgers.flatMap((ledger) => sheetsIn(ledger, {}).map(({ run }) => run.project));
  return {
    report: { ...report, by },
    contentByDay: Object.fromEntries(Array.from(days, ([day, sums]) => [day, sums.dearestFirst()])),
    projects: [...new Set(projects)].sort(),
  };
}

/** The largest part first. */
export function runsBehind(
  ledgers: readonly Ledger[],
  filter: Filter,
  source: Selector,
): RunPart[] {
  const amountsOn =
    "split" in source
      ? (sheet: RunSheet) =>
          linesOn(sheet, source.split)
            .filter(({ name }) => name === (source.name ?? name))
            .map(({ cost, cycle }) => ({ dollars: cost, cycle }))
      : savingsOf(source.advice, builderOf(ledgers, filter));

  const parts = new Map<string, RunPart>();
  const amounts = ledgers
    .flatMap((ledger) => sheetsIn(ledger, filter))
    .flatMap((sheet) => amountsOn(sheet).map((amount) => ({ sheet, ...amount })));
  for (const { sheet, dollars, cycle } of amounts.sort(largestFirst)) {
    const { file, run, day } = sheet;
    const name = runName(sheet);
    const first = { name, file, run: run.number, project: run.project, day, cycle, dollars: 0 };
    const part = parts.get(name) ?? first;
    parts.set(name, { ...part, dollars: part.dollars + dollars });
  }
  return [...parts.values()].sort(largestFirst).slice(0, MOST_LINES);
}

const largestFirst = (a: { dollars: number }, b: { dollars: number }) => b.dollars - a.dollars;

function savingsOf(text: string, builder: ReportBuilder) {
  const { effects = [] } =
    builder.groundedAdvice().find(({ advice }) => advice.text === text) ?? {};
  const keys = new Set(effects.map((effect) => effectKey(effect, effect)));
  return ({ run, effects }: RunSheet) =>
    effects
      .filter((effect) => keys.has(effectKey(run, effect)))
      .map(({ saving, cycle }) => ({ dollars: saving, cycle }));
}
