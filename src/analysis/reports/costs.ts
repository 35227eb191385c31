import { formatCost, formatShare } from "../../base/wording";
import { totalOf, type Cost } from "../../base/cost";
import type { Costs } from "../../replay/replay";
import type { Transcript } from "../../transcript/transcript";

/** `asRecorded` is whether the views are those of the run as it happened, whose own cost then leads. */
export function describeCosts(agent: string, costs: Costs, asRecorded: boolean): string {
  const { cost, fullCost, recordedCost, cacheShare } = costs;
  const cached =
    cacheShare === null
      ? "Its cache is not simulated."
      : `${formatShare(cacheShare)} of input is read from the simulated cache.`;
  const recorded = recordedCost !== null && formatCost(recordedCost);
  if (recorded && (asRecorded || cost === null))
    return `Recorded cost of ${agent}: ${recorded} (simulated: ${formatCost(cost)}). ${cached}`;
  if (cost === null) return `Cost unknown: the model has no known price. ${cached}`;
  const full = asRecorded ? "" : `, or ${formatCost(fullCost)} with nothing removed`;
  return `Simulated cost of ${agent}: ${formatCost(cost)}${full}. ${recorded ? `Recorded: ${recorded}. ` : ""}${cached}`;
}

/** What several agents cost together. One agent's total is its own cost, and needs no sentence. */
export function describeTotal(agents: readonly Costs[]): string | undefined {
  if (agents.length < 2) return undefined;
  const simulated = `${formatCost(totalOf(agents.map(({ cost }) => cost)))} simulated`;
  const recorded = totalOf(agents.map(({ recordedCost }) => recordedCost));
  return `All ${agents.length} agents: ${recorded === null ? "" : `${formatCost(recorded)} recorded, `}${simulated}.`;
}

/** What the agent's program says the whole run cost, if it does. */
export function loggedTotal({ totals }: Transcript): Cost {
  return totals.length > 0 ? totalOf(totals.map(({ cost }) => cost ?? null)) : null;
}

export function describeLoggedTotal(transcript: Transcript): string | undefined {
  const cost = loggedTotal(transcript);
  if (!cost) return undefined;
  return `The log's own total is ${formatCost(cost)}, for all agents and any calls that it does not list.`;
}
