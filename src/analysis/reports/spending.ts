/** The words of a spending report, the same in the terminal, the exports and the editor. */
import { formatCost, formatCount, formatShare, formatShort, plural } from "../../base/wording";
import type { MissCause } from "../../cache/simulate";
import { describeCause } from "../miss";
import { UNKNOWN, type SplitLine } from "../spending/ledger";
import type { Report, Split } from "../spending/report";

/** The splits are shown in this order. */
export const SPLIT_NAMES: Record<Split, string> = {
  content: "content",
  tool: "tool",
  mcpServer: "MCP server",
  file: "file",
  cacheMiss: "cache miss",
  model: "model",
  project: "project",
  run: "run",
  day: "day",
};

export const SPLITS_SHOWN = Object.keys(SPLIT_NAMES) as Split[];

export const ADVICE_TITLE = "What would have helped";
export const ADVICE_NOTE = "Each saving is simulated alone, so they do not add up.";
export const NO_ADVICE = "Nothing that was tried would have saved 2%.";

export const headlineOf = ({ total }: Report) =>
  `${formatCost(total.calls > 0 && total.unpricedCalls === total.calls && total.cost === 0 ? null : total.cost)} at list prices`;

export function extentOf({ total, by }: Report): string {
  const days = by.day.map(({ name }) => name).filter((day) => day !== UNKNOWN);
  return [
    plural(total.runs, "run"),
    plural(total.calls, "call"),
    [...new Set([days[0], days.at(-1)])].join(" to "),
  ]
    .filter(Boolean)
    .join(" · ");
}

/** What a reader must know of the figures. */
export function caveatsOf({ total }: Report): string[] {
  const { inputTokens, cacheReadTokens, outputTokens, unpricedCalls, estimatedCalls } = total;
  const cached = formatShare(inputTokens && cacheReadTokens / inputTokens);
  return [
    `${formatShort(inputTokens)} tokens in, ${cached} from the cache, and ${formatShort(outputTokens)} out.`,
    "A subscription does not pay list prices.",
    unpricedCalls > 0 &&
      `The cost leaves out ${plural(unpricedCalls, "call")} of unknown price or usage.`,
    estimatedCalls > 0 && `Usage is estimated for ${plural(estimatedCalls, "call")}.`,
  ].filter((note) => note !== false);
}

export const describeReport = (report: Report) =>
  `${extentOf(report)}. ${caveatsOf(report).join(" ")}`;

export function labelOf(split: Split, { name }: SplitLine): string {
  if (split !== "cacheMiss") return name;
  // No policy had a part in what was recorded.
  return name === "no-breakpoints"
    ? "the run never used the cache"
    : describeCause(name as MissCause);
}

export const shareOfTotal = (dollars: number, { total }: Report) =>
  formatShare(total.cost && dollars / total.cost);

/** Lines, from 0 to 1, against the largest. Where nothing has a price, tokens are compared. */
export function scaleFor(lines: readonly SplitLine[]): (line: SplitLine) => number {
  const key = lines.some(({ cost }) => cost > 0) ? "cost" : "tokens";
  const most = lines.reduce((most, line) => Math.max(most, line[key]), 0);
  return (line) => most && Math.max(line[key], 0) / most;
}

/** Dollars in a column: always to the cent, unless that would show none. */
export const formatDollars = (dollars: number) =>
  dollars >= 0.005 || dollars <= 0 ? `$${Math.max(dollars, 0).toFixed(2)}` : "<$0.01";

/** The splits that have lines, each cut to its first few. Days are all shown. */
export function sectionsOf(report: Report, mostLines: number) {
  return SPLITS_SHOWN.filter((split) => report.by[split].length > 0).map((split) => {
    const all = report.by[split];
    const lines = split === "day" || split === "content" ? all : all.slice(0, mostLines);
    const scale = scaleFor(all);
    const part =
      lines.length < all.length ? ` (${lines.length} of ${formatCount(all.length)})` : "";
    return {
      split,
      title: `By ${SPLIT_NAMES[split]}${part}`,
      rows: lines.map((line) => ({
        label: labelOf(split, line),
        bar: scale(line),
        figures: [
          formatDollars(line.cost),
          shareOfTotal(line.cost, report),
          formatShort(line.tokens),
        ],
      })),
    };
  });
}

export const FIGURE_NAMES = ["Cost", "Share", "Tokens"];
