/** A spending report as a file to pass on. Every name in it may come from a log, and stays text. */
import { markdownCode, markdownTable } from "../../base/table";
import type { Report } from "../spending/report";
import {
  ADVICE_NOTE,
  ADVICE_TITLE,
  describeReport,
  FIGURE_NAMES,
  formatDollars,
  headlineOf,
  NO_ADVICE,
  sectionsOf,
  shareOfTotal,
} from "./spending";

const MOST_LINES = 20;
const UNREAD_TITLE = "Not read, or read in part";

/** These splits have names of our own. */
const OURS = new Set(["content", "cacheMiss", "day"]);

export function spendingMarkdown(report: Report): string[] {
  const { advice, unread } = report;
  const section = (title: string, lines: readonly string[]) => ["", `## ${title}`, "", ...lines];
  const items = advice.flatMap(({ text, saving, harm, setting, where }) => [
    `- **${formatDollars(saving)} less (${shareOfTotal(saving, report)})**: ${markdownCode(text)}`,
    `  - Harm: ${harm}`,
    `  - In ${markdownCode(where)}: ${markdownCode(setting)}`,
  ]);
  const faults = unread.map(
    ({ file, message }) => `- ${markdownCode(file)}: ${markdownCode(message)}`,
  );
  return [
    `# ${headlineOf(report)}`,
    "",
    describeReport(report),
    ...section(ADVICE_TITLE, items.length > 0 ? [ADVICE_NOTE, "", ...items] : [NO_ADVICE]),
    ...sectionsOf(report, MOST_LINES).flatMap(({ split, title, rows }) => {
      const nameOf = (label: string) => (OURS.has(split) ? label : markdownCode(label));
      const cells = rows.map(({ label, figures }) => [nameOf(label), ...figures]);
      return section(title, markdownTable([["Name", ...FIGURE_NAMES], ...cells]));
    }),
    ...(faults.length > 0 ? section(UNREAD_TITLE, faults) : []),
  ];
}

/** Markup, as opposed to text. */
class Html {
  constructor(readonly source: string) {}
}

type Child = Html | string | false | readonly Child[];

function sourceOf(child: Child): string {
  if (child instanceof Html) return child.source;
  if (typeof child !== "string") return child ? child.map(sourceOf).join("") : "";
  return child.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Whatever is put into it is escaped, unless it is markup already. */
const markup = (strings: TemplateStringsArray, ...children: Child[]) =>
  new Html(String.raw({ raw: strings }, ...children.map(sourceOf)));

const STYLE = new Html(`
:root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif; }
main { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h2 { margin: 2rem 0 0.5rem; font-size: 1.1rem; }
li { margin-bottom: 0.75rem; }
table { width: 100%; border-collapse: collapse; table-layout: fixed; font-variant-numeric: tabular-nums; }
th, td { padding: 2px 6px; font-weight: normal; text-align: right; }
th:first-child { width: 50%; text-align: left; }
thead th { border-bottom: 1px solid GrayText; }
thead th:nth-child(2) { width: 20%; }
.bar { height: 0.7em; background: #3b82d6; }
`);

/** One file, with no script, that may fetch nothing. */
export function spendingHtml(report: Report): string {
  const { advice, unread } = report;
  const items = advice.map(
    ({ text, saving, harm, setting, where }) =>
      markup`<li><b>${formatDollars(saving)} less (${shareOfTotal(saving, report)})</b>: ${text}<br>Harm: ${harm}<br>In ${where}: <code>${setting}</code></li>\n`,
  );
  const tables = sectionsOf(report, MOST_LINES).map(({ title, rows }) => {
    const heads = ["Name", "Size", ...FIGURE_NAMES].map(
      (name) => markup`<th scope="col">${name}</th>`,
    );
    const body = rows.map(
      ({ label, bar, figures }) =>
        markup`<tr><th scope="row">${label}</th><td><div class="bar" style="width:${(bar * 100).toFixed(1)}%"></div></td>${figures.map((figure) => markup`<td>${figure}</td>`)}</tr>\n`,
    );
    return markup`<h2>${title}</h2>\n<table><thead><tr>${heads}</tr></thead><tbody>\n${body}</tbody></table>\n`;
  });
  const faults = unread.map(
    ({ file, message }) => markup`<li><code>${file}</code>: ${message}</li>\n`,
  );
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<title>${headlineOf(report)}</title>
<style>${STYLE}</style>
<main>
<h1>${headlineOf(report)}</h1>
<p>${describeReport(report)}</p>
<h2>${ADVICE_TITLE}</h2>
${items.length > 0 ? markup`<p>${ADVICE_NOTE}</p>\n<ol>\n${items}</ol>` : markup`<p>${NO_ADVICE}</p>`}
${tables}${faults.length > 0 && markup`<h2>${UNREAD_TITLE}</h2>\n<ul>\n${faults}</ul>\n`}</main>
</html>
`.source;
}
