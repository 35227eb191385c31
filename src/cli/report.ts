import { existsSync, writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { InvalidArgumentError, Option, type Command } from "commander";
import { spendingHtml, spendingMarkdown } from "../analysis/reports/spending-exports";
import { dayOf } from "../analysis/spending/ledger";
import { ReportBuilder, type Report } from "../analysis/spending/report";
import { InputError } from "../base/error";
import { formatCount, plural } from "../base/wording";
import { attempt } from "../node/files";
import { ownLogs, readLedgers } from "../node/spending";
import { bar } from "./chart";
import { summaryOf } from "./report-summary";
import { printJson, printLines, showProgress, warn } from "./terminal";

/** Progress is first shown after this long, and is redrawn at most this often. */
const PROGRESS_MS = 200;
const MOST_WARNINGS = 10;

interface Options {
  since?: string;
  json?: boolean;
  markdown?: boolean;
  html?: string;
}

export function addReportCommand(program: Command): void {
  program
    .command("report")
    .description("say where the money in many logs went, and what to change")
    .argument("[paths...]", "files and folders (default: your own coding agents' logs)")
    .option("--since <date>", "only calls from this day on, as 2026-01-31", calendarDay)
    .addOption(new Option("--json", "print every line as JSON").conflicts(["markdown", "html"]))
    .addOption(new Option("--markdown", "print Markdown").conflicts("html"))
    .option("--html <file>", "write a page that needs no network", pageFile)
    .action(reportCommand);
}

function calendarDay(text: string): string {
  if (dayOf(Date.parse(`${text}T12:00`)) === text) return text;
  throw new InvalidArgumentError("Expected a date such as 2026-01-31.");
}

/** In `--html *.jsonl`, the first log would be taken for the page. */
function pageFile(file: string): string {
  if (/\.html?$/i.test(file) || !existsSync(file)) return file;
  throw new InvalidArgumentError("That exists and is no page, so it is not written over.");
}

async function reportCommand(paths: string[], { since, json, markdown, html }: Options) {
  const logs = paths.length > 0 ? paths : await ownLogs();
  compileSparingly();
  const builder = new ReportBuilder({ since });
  let [shownAt, hasCalls] = [Date.now(), false];
  try {
    for await (const [ledger, { done, count }] of readLedgers(logs)) {
      builder.add(ledger);
      hasCalls ||= ledger.calls.length > 0;
      if (Date.now() - shownAt < PROGRESS_MS) continue;
      shownAt = Date.now();
      showProgress(`${bar(done / count, 20)} ${formatCount(done)} of ${plural(count, "log")}`);
    }
  } finally {
    showProgress("");
  }

  const report = builder.report();
  if (json) printJson(report);
  else warnOfUnread(report);
  if (!hasCalls && paths.length > 0)
    throw new InputError({ file: paths.join(", ") }, "no model calls were found there");
  if (markdown) printLines(spendingMarkdown(report));
  else if (html !== undefined)
    attempt({ file: html }, () => writeFileSync(html, spendingHtml(report)));
  else if (!json)
    printLines(report.total.calls > 0 ? summaryOf(report) : [noCalls(hasCalls, since)]);
}

/**
 * Each thread compiles the readers and the engine for itself, and with every core busy that is not
 * free: it took over a third of a first report. Later releases of V8 have a cheaper compiler, and no such flags.
 * Only budgets are safe to change here: a limit that a compilation under way has relied on ends the process.
 */
function compileSparingly(): void {
  if (process.versions.v8.startsWith("11."))
    setFlagsFromString("--interrupt-budget=500000 --max-inlined-bytecode-size-cumulative=0");
}

const noCalls = (hasOthers: boolean, since?: string) =>
  hasOthers
    ? `No calls were made since ${since}.`
    : "No logs of your coding agents were found. Name a file or folder of logs.";

function warnOfUnread({ unread }: Report): void {
  for (const { file, message } of unread.slice(0, MOST_WARNINGS)) warn(`${file}: ${message}`);
  const more = unread.length - MOST_WARNINGS;
  if (more > 0) warn(`--json lists ${plural(more, "more file")} that could not be read whole.`);
}
