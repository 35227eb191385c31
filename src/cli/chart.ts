/** Charts in text, drawn in eighths of a character. A share is from 0 to 1. */
import { isBurst } from "../analysis/reports/digest";
import { formatShort } from "../base/wording";
import type { Replay } from "../replay/replay";

const RISING_EIGHTHS = " ▁▂▃▄▅▆▇█";
const WIDENING_EIGHTHS = " ▏▎▍▌▋▊▉";
const WIDTH = 64;
const HEIGHT = 5;
const GUTTER = 7;

export const sparkline = (shares: readonly number[]) =>
  shares.map((share) => RISING_EIGHTHS[Math.ceil(share * 8)]).join("");

export function bar(share: number, width: number): string {
  const eighths = Math.round(share * width * 8);
  return ("█".repeat(eighths >> 3) + WIDENING_EIGHTHS.charAt(eighths & 7))
    .padEnd(width)
    .slice(0, width);
}

/** The size of each view as a few lines of text. A column shows the largest of its cycles. */
export function chart({ agent, outcomes }: Replay): string[] {
  const width = Math.min(WIDTH, outcomes.length);
  const edge = (column: number) => Math.floor((column * outcomes.length) / width);
  const columns = Array.from({ length: width }, (_, column) =>
    outcomes.slice(edge(column), edge(column + 1)),
  );
  const heights = columns.map((column) =>
    column.reduce((most, { tokens }) => Math.max(most, tokens), 0),
  );
  const peak = Math.max(...heights);

  const bars = Array.from({ length: HEIGHT }, (_, row) => {
    const eighthsBelow = (HEIGHT - 1 - row) * 8;
    const cells = heights.map((tokens) => {
      const eighths = Math.round((tokens / peak) * HEIGHT * 8) - eighthsBelow;
      return RISING_EIGHTHS[Math.max(0, Math.min(8, eighths))];
    });
    const label = row === 0 ? formatShort(peak) : row === HEIGHT - 1 ? "0" : "";
    return `${label.padStart(GUTTER)} │${cells.join("")}`.trimEnd();
  });
  const axis = columns.map((column) =>
    column.some(({ overflow }) => overflow) ? "!" : column.some(isBurst) ? "▲" : "─",
  );
  const range = `cycles ${agent.cycles[0]?.number} to ${agent.cycles.at(-1)?.number}`;
  const key = (axis.includes("▲") ? "  ▲ burst" : "") + (axis.includes("!") ? "  ! overflow" : "");
  const margin = " ".repeat(GUTTER);
  return [...bars, `${margin} └${axis.join("")}`, `${margin}  ${range}${key}`];
}
