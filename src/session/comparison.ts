import { digest } from "../analysis/digest";
import type { Comparison } from "../analysis/costs";
import { costsOf, type AgentRun } from "./agent-run";
import { lossesOf } from "./review";

export function comparisonOf(run: AgentRun): Comparison {
  const { peakTokens, bursts } = digest(run.replay, run.full.replay);
  const { cost, cacheShare } = costsOf(run);
  const tokensSent = run.replay.outcomes.reduce((sum, { tokens }) => sum + tokens, 0);
  return {
    name: run.name,
    peakTokens,
    tokensSent,
    cacheShare,
    cost,
    bursts,
    lostThenNeeded: lossesOf(run).length,
  };
}
