import type { JsonPath } from "../../base/error";
import { dig, isObject, isSameJson } from "../../base/json";
import { formatCost, formatCount, plural } from "../../base/wording";
import type { PolicyEdit } from "../../policy/edits";
import type { Policy } from "../../policy/schema";
import type { Figures } from "../reports/comparison";

/** How a policy did on some runs, over all their agents. */
export interface Verdict extends Figures {
  /** It fits, meets `expect`, keeps the task, writes no summary and never bursts back to back. */
  passes: boolean;
}

export interface Candidate extends Verdict {
  policy: Policy;
  /** What turns the current policy into it. */
  changes: PolicyEdit[];
  /** How many settings the search has moved from the preset's. */
  turns: number;
}

export interface Tuning {
  baseline: Candidate;
  /** The candidates that may be recommended, the best first. */
  ranked: Candidate[];
  /** The candidates that pass and that no other beats on both cost and losses, cheapest first. */
  front: Candidate[];
  tried: number;
}

/** Where no price is known, tokens sent are compared instead. */
export const priceOf = ({ cost, tokensSent }: Figures) => cost ?? tokensSent;

/** What the plot draws: the baseline first, and then the best and the front without it. */
export const pointsOf = ({ baseline, ranked, front }: Tuning) => [
  ...new Set([baseline, ...ranked.slice(0, 1), ...front]),
];

/**
 * The fewest edits that turn `policy` into one of the points. They touch only keys that the search
 * set, so any point can follow any other, and what else the file holds stays as it is.
 */
export function editsTo(point: Candidate, tuning: Tuning, policy: Policy): PolicyEdit[] {
  const differences = (path: JsonPath): PolicyEdit[] => {
    const [old, value] = [dig(policy, ...path), dig(point.policy, ...path)];
    if (!isObject(old) || !isObject(value)) return isSameJson(old, value) ? [] : [{ path, value }];
    return Object.keys({ ...old, ...value }).flatMap((key) => differences([...path, key]));
  };
  // Every point but the baseline sets the same keys.
  return (pointsOf(tuning)[1]?.changes ?? []).flatMap(({ path }) => differences(path));
}

export const describeHarm = ({
  edits,
  blindEdits,
  lost,
}: Pick<Figures, "edits" | "blindEdits" | "lost">) =>
  `${formatCount(blindEdits)} of ${plural(edits, "edit")} blind, ${formatCount(lost)} lost then needed`;

export function describeCandidate(figures: Figures): string {
  const { cost, tokensSent } = figures;
  const price =
    cost === null ? `${formatCount(tokensSent)} tokens sent` : `${formatCost(cost)} simulated`;
  return `${price}, ${describeHarm(figures)}`;
}
