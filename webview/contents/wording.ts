import type { Cost } from "../../src/base/cost";
import { formatCost, plural } from "../../src/base/wording";
import type { ContentLine } from "../../src/inspector/contents-protocol";

const LEAST_DOLLARS = 0.001;

/** Blank until it has been worked out. */
export function dollars(cost: Cost | undefined): string {
  if (cost === undefined) return "";
  return cost && cost < LEAST_DOLLARS ? `<$${LEAST_DOLLARS}` : formatCost(cost);
}

export const titleOf = ({ name, subject = "", folder = "" }: ContentLine) =>
  `${name} ${folder}${subject}`.trim();

export const tooltipOf = (line: ContentLine) =>
  [titleOf(line), line.note, plural(line.tokens, "token")].filter(Boolean).join("\n");
