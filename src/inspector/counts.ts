import { excerpt, formatCount } from "../base/wording";

/** A count as people type it: 1200, 1,200, 32k or 1M. Undefined if it is none. */
export function parseCount(text: string): number | undefined {
  const [, digits, unit = ""] =
    /^(\d+(?:\.\d+)?)\s*([km]?)$/i.exec(text.trim().replace(/[,_ ](?=\d{3})/g, "")) ?? [];
  if (digits === undefined || (!unit && digits.includes("."))) return undefined;
  return Math.round(Number(digits) * ({ k: 1e3, m: 1e6 }[unit.toLowerCase()] ?? 1));
}

/** What is wrong with some text as a count within these bounds, if anything is. */
export function faultInCount(text: string, least: number, most = Infinity): string | undefined {
  const count = parseCount(text);
  if (count === undefined)
    return `“${excerpt(text, 20)}” is not a whole number, such as 1,200 or 32k.`;
  if (count < least) return `The least is ${formatCount(least)}.`;
  return count > most ? `The most is ${formatCount(most)}.` : undefined;
}
