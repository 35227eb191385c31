/** Tables for a terminal and for Markdown. The first row is the heading, and every column but the first holds figures. */

export type Rows = readonly (readonly string[])[];

export function textTable(rows: Rows): string[] {
  const widths = (rows[0] ?? []).map((_, at) =>
    rows.reduce((widest, row) => Math.max(widest, row[at]?.length ?? 0), 0),
  );
  return rows.map((row) =>
    widths
      .map((width, at) => (row[at] ?? "")[at === 0 ? "padEnd" : "padStart"](width))
      .join("  ")
      .trimEnd(),
  );
}

/** Its cells are Markdown already. A name that is not ours goes through `markdownCode`. */
export function markdownTable([heading = [], ...rows]: Rows): string[] {
  const rule = heading.map((_, at) => (at === 0 ? ":--" : "--:"));
  // A bar ends a cell even within code, and a backslash before it must not undo its escape.
  const escape = (cell: string) => cell.replace(/(\\*)\|/g, "$1$1\\|");
  return [heading, rule, ...rows].map((row) => `| ${row.map(escape).join(" | ")} |`);
}

/** Any text, as itself. Escapes would not do, since GitHub makes links and mentions of plain text. */
export function markdownCode(text: string): string {
  const line = text.replace(/[\r\n]+/g, " ");
  const longest = (line.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const [fence, gap] = ["`".repeat(longest + 1), longest > 0 || !line ? " " : ""];
  return `${fence}${gap}${line}${gap}${fence}`;
}
