import type { Costs } from "../analysis/costs";
import { totalOf, type Cost } from "../cache/bill";
import type { Settings } from "../policy/presets";
import type { Accuracy } from "../tokens/sizes";
import { describeAssumed } from "../models/assumed";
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

/** What is assumed of an agent's models, for want of anything in the log or the price data. */
export function windowNotice({ model, window, cacheSetting }: AgentRun): string | undefined {
  const { models, findModel, pricing } = cacheSetting;
  const usual = findModel(model);
  const notices = [...new Set([usual, ...models])].map((each) =>
    describeAssumed(each, each === usual ? window : undefined, pricing.isLogged(each)),
  );
  return [...new Set(notices)].filter(Boolean).join(" ") || undefined;
}
