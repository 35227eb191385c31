/** Shares from 0 to 1, drawn in eighths of a character. */

export const RISING_EIGHTHS = " ▁▂▃▄▅▆▇█";
const WIDENING_EIGHTHS = " ▏▎▍▌▋▊▉";

export const sparkline = (shares: readonly number[]) =>
  shares.map((share) => RISING_EIGHTHS[Math.ceil(share * 8)]).join("");

export function bar(share: number, width: number): string {
  const eighths = Math.round(share * width * 8);
  return ("█".repeat(eighths >> 3) + WIDENING_EIGHTHS.charAt(eighths & 7))
    .padEnd(width)
    .slice(0, width);
}
