import type { Cost } from "../cache/bill";
import type { PolicyEdit } from "../policy/edits";
import type { Policy } from "../policy/schema";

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
