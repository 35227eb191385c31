import type { Costs } from "../analysis/costs";
import { formatCount } from "../base/wording";
import { totalOf, type Cost } from "../cache/bill";
import type { Settings } from "../policy/presets";
import type { Accuracy } from "../tokens/sizes";
import type { Window } from "../models/window";
import type { Simulation } from "./recorded-agent";

/** One agent's history under one set of settings: a column in the editor. */
export interface AgentRun extends Simulation {
  readonly name: string;
  readonly kind: "agent" | "what-if" | "recorded";
  /** As asked for. Under `recorded`, the replay of one of our own recordings has the live ones. */
  readonly settings: Settings;
  readonly model: string | undefined;
  readonly window: Window;
  /** The same agent with nothing trimmed or removed. */
  readonly full: Simulation;
  /** What the usage in the log cost, at each step. */
  readonly recordedCosts: readonly Cost[];
}

/** How the agent's messages are sized. */
export function accuracyOf({ sizing }: Simulation): Accuracy {
  return sizing.isCalibrated ? "calibrated" : "estimated";
}

/** A view's total is exact where it is the very prompt that the provider reported on. */
export function accuracyAt(run: Simulation, step: number): Accuracy {
  const { agent, outcomes } = run.replay;
  const outcome = outcomes[step];
  const isReported =
    run.sizing.isCalibrated &&
    outcome?.trimmed === 0 &&
    outcome.tokens === agent.cycles[step]?.usage?.inputTokens;
  return isReported ? "exact" : accuracyOf(run);
}

export function costsOf({ replay, bill, full, recordedCosts, cacheSetting }: AgentRun): Costs {
  const made = recordedCosts.filter((_, step) => replay.agent.cycles[step]?.reply);
  const sent = replay.outcomes.reduce((sum, { tokens }) => sum + tokens, 0);
  const read = bill.cache.reduce((sum, { readTokens }) => sum + readTokens, 0);
  return {
    cost: bill.total,
    fullCost: full.bill.total,
    recordedCost: made.length > 0 ? totalOf(made) : null,
    cacheShare: cacheSetting.models.some(({ cache }) => cache.kind !== "none") ? read / sent : null,
  };
}

/** What a reader should know about where an agent's window came from. */
export function windowNotice({
  model,
  window,
}: Pick<AgentRun, "model" | "window">): string | undefined {
  if (window.source !== "assumed") return undefined;
  const cause = model ? `The window of ${model} is not known` : "The transcript names no model";
  return `${cause}, so ${formatCount(window.tokens)} tokens are assumed. Set "window" in the policy.`;
}
