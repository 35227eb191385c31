import type { JsonPath } from "../../base/error";
import { dig, isObject, isSameJson } from "../../base/json";
import type { Cost } from "../../base/cost";
import type { PolicyEdit } from "../../policy/edits";
import type { Policy } from "../../policy/schema";

export interface Candidate {
  policy: Policy;
  /** What turns the current policy into it. */
  edits: PolicyEdit[];
  /** Over all agents and transcripts. Where a price is unknown, tokens sent are compared instead. */
  cost: Cost;
  tokensSent: number;
  lostThenNeeded: number;
  /** No view is over budget, and `expect` is met. */
  passes: boolean;
}

export interface Tuning {
  baseline: Candidate;
  /** The cheapest that passes and loses no more than the baseline, if any does. */
  best: Candidate | null;
  /** Those that pass and that no other beats on both counts, cheapest first. */
  front: Candidate[];
  tried: number;
}

/** What a search minimises. */
export const priceOf = ({ cost, tokensSent }: Candidate) => cost ?? tokensSent;

/** What the plot draws: the baseline first, and then the front without it. */
export const pointsOf = ({ baseline, front }: Tuning) => [
  baseline,
  ...front.filter(({ edits }) => edits.length > 0),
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
  return (pointsOf(tuning)[1]?.edits ?? []).flatMap(({ path }) => differences(path));
}
