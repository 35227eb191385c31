/** Two policies over the same runs, in words and tables. */
import type { Cost } from "../../base/cost";
import { markdownCode, markdownTable, textTable, type Rows } from "../../base/table";
import { formatCost, formatCount, plural, runLabel } from "../../base/wording";
import type { Unread } from "../spending/report";
import { totalPair, type Figures, type Pair } from "./comparison";

export interface RunPair extends Pair {
  file: string;
  run: number | undefined;
}

interface SideBySide {
  /** The policies, as the user named them. */
  names: Record<keyof Pair, string>;
  runs: readonly RunPair[];
  unread: readonly Unread[];
}

/** More would outgrow a screen, or the 65,536 characters of a comment on GitHub. */
const MOST_LISTED = 20;
/** A run counts as dearer or cheaper from half a percent, since less is rounded away. */
const NOTABLE_CHANGE = 0.005;

export function sideBySideText(compared: SideBySide): string[] {
  const { totals, notes, runsTitle, runs } = layOut(compared, (name) => name);
  return [
    ...textTable(totals),
    "",
    ...(runsTitle ? [`${runsTitle}:`, ...textTable(runs), ""] : []),
    ...notes,
  ];
}

export function sideBySideMarkdown(compared: SideBySide): string[] {
  const { totals, notes, runsTitle, runs } = layOut(compared, markdownCode);
  const { names, unread } = compared;
  const folded = (title: string, lines: readonly string[]) => [
    "",
    `<details><summary>${title}</summary>`,
    "",
    ...lines,
    "",
    "</details>",
  ];
  const files = unread.slice(0, MOST_LISTED).map(({ file }) => `- ${markdownCode(file)}`);
  return [
    `### Context policy: ${markdownCode(names.head)} against ${markdownCode(names.base)}`,
    "",
    ...markdownTable(totals),
    "",
    notes.join(" "),
    ...(runsTitle ? folded(runsTitle, markdownTable(runs)) : []),
    ...(files.length > 0 ? folded("Not read", files) : []),
  ];
}

function layOut({ names, runs, unread }: SideBySide, quote: (name: string) => string) {
  const { base, head, unpricedRuns } = totalPair(runs);
  const count = (title: string, key: Exclude<keyof Figures, "cost">) => [
    title,
    formatCount(base[key]),
    formatCount(head[key]),
    signed(head[key] - base[key], formatCount),
  ];
  const totals: Rows = [
    [plural(runs.length, "run"), quote(names.base), quote(names.head), "Change"],
    ["Simulated cost", formatCost(base.cost), formatCost(head.cost), change(base.cost, head.cost)],
    count("Tokens sent", "tokensSent").with(3, change(base.tokensSent, head.tokensSent)),
    count("Blind edits", "blindEdits").with(1, blindOf(base)).with(2, blindOf(head)),
    count("Lost then needed", "lost"),
    count("Cycles over budget", "overBudgetCycles"),
  ];

  const growthOf = ({ base, head }: Pair) => growth(base.cost, head.cost) ?? 0;
  const howMany = (sign: number) =>
    formatCount(runs.filter((run) => sign * growthOf(run) >= NOTABLE_CHANGE).length);
  const notes = [
    unread.length > 0 && `Incomplete: ${formatCount(unread.length)} could not be read.`,
    runs.length > Math.max(unpricedRuns, 1) &&
      `${quote(names.head)} is cheaper on ${howMany(-1)} of ${plural(runs.length - unpricedRuns, "run")}, and dearer on ${howMany(1)}.`,
    unpricedRuns > 0 && `No price is known for ${plural(unpricedRuns, "run")}.`,
    "An edit is blind if it quotes text that the agent could no longer see.",
    "A replay shows what would have been sent, not what the agent would then have done.",
  ].filter((note) => note !== false);

  const blinded = ({ base, head }: Pair) => head.blindEdits - base.blindEdits;
  const dearer = (run: Pair) => Math.max(growthOf(run) - NOTABLE_CHANGE, 0);
  const listed = runs
    .toSorted(
      (a, b) => dearer(b) - dearer(a) || blinded(b) - blinded(a) || growthOf(b) - growthOf(a),
    )
    .slice(0, MOST_LISTED);
  const which = listed.length < runs.length ? `The ${listed.length} runs that fare worst` : "Runs";
  return {
    totals,
    notes,
    runsTitle: runs.length > 1 && which,
    runs: [
      ["Run", "Base", "Head", "Change", "Blind edits"],
      ...listed.map(({ base, head, ...run }) => [
        quote(runLabel(run)),
        formatCost(base.cost),
        formatCost(head.cost),
        change(base.cost, head.cost),
        `${formatCount(base.blindEdits)} → ${formatCount(head.blindEdits)} of ${formatCount(head.edits)}`,
      ]),
    ],
  };
}

const percent = (share: number) => `${(share * 100).toFixed(1)}%`;

function blindOf({ edits, blindEdits }: Figures): string {
  const share = blindEdits > 0 ? ` (${percent(blindEdits / edits)})` : "";
  return `${formatCount(blindEdits)} of ${formatCount(edits)}${share}`;
}

const growth = (base: Cost, head: Cost) => (base && head !== null ? head / base - 1 : undefined);

function change(base: Cost, head: Cost): string {
  const share = growth(base, head);
  return share === undefined ? "" : signed(Math.round(share * 1000) / 1000, percent);
}

const signed = (value: number, format: (size: number) => string) =>
  `${value > 0 ? "+" : value < 0 ? "-" : ""}${format(Math.abs(value))}`;
