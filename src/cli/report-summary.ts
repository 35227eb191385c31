/** A spending report as a screen or two of text. */
import {
  ADVICE_NOTE,
  ADVICE_TITLE,
  extentOf,
  formatDollars,
  headlineOf,
  NO_ADVICE,
  caveatsOf,
  scaleFor,
  sectionsOf,
  shareOfTotal,
} from "../analysis/reports/spending";
import { UNKNOWN } from "../analysis/spending/ledger";
import type { Report } from "../analysis/spending/report";
import { textTable } from "../base/table";
import { bar, sparkline } from "./chart";

const MOST_LINES = 3;
const MOST_DAYS = 60;
const LABEL_WIDTH = 42;
const BAR_WIDTH = 14;

export function summaryOf(report: Report): string[] {
  return [
    `${headlineOf(report)}: ${extentOf(report)}`,
    ...caveatsOf(report),
    ...dayLines(report),
    ...textTable(splitRows(report)),
    "",
    ...adviceLines(report),
  ];
}

function dayLines({ by }: Report): string[] {
  const days = by.day.filter(({ name }) => name !== UNKNOWN).slice(-MOST_DAYS);
  const scale = scaleFor(days);
  const dearest = days.find((day) => scale(day) === 1);
  if (!dearest || days.length < 2) return [];
  const most = `most on ${dearest.name}, ${formatDollars(dearest.cost)}`;
  return ["", `By day of use  ${sparkline(days.map(scale))}  ${most}`];
}

function splitRows(report: Report): string[][] {
  const sections = sectionsOf(report, MOST_LINES).filter(({ split }) => split !== "day");
  return sections.flatMap(({ title, rows }, at) => [
    ["", "", "", "", ""],
    [title, "", ...(at === 0 ? ["cost", "share", "tokens"] : [])],
    ...rows.map((row) => [`  ${fitLabel(row.label)}`, bar(row.bar, BAR_WIDTH), ...row.figures]),
  ]);
}

/** The end of a path says most. */
function fitLabel(label: string): string {
  if (label.length <= LABEL_WIDTH) return label;
  return /[/\\]/.test(label)
    ? `…${label.slice(1 - LABEL_WIDTH)}`
    : `${label.slice(0, LABEL_WIDTH - 1)}…`;
}

function adviceLines(report: Report): string[] {
  if (report.advice.length === 0) return [NO_ADVICE];
  return [
    `${ADVICE_TITLE}. ${ADVICE_NOTE}`,
    ...report.advice.flatMap(({ text, saving, harm, setting, where }) => [
      `  ${formatDollars(saving)} less (${shareOfTotal(saving, report)}): ${text}`,
      `    Harm: ${harm}`,
      `    In ${where}: ${setting}`,
    ]),
  ];
}
