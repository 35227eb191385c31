import { rememberWeakly } from "../base/remember";
import type { Agent } from "../transcript/transcript";
import { isSwapped, type Model } from "../models/catalogue";

export type WindowSource = "policy" | "log" | "compaction" | "calls" | "model" | "assumed";

export interface Window {
  tokens: number;
  source: WindowSource;
}

const ASSUMED_WINDOW = 128_000;

/** The windows that agents which compact by themselves are run with. */
const USUAL_WINDOWS = [200_000, 1_000_000];

/** The window that a recorded agent had, by the best evidence there is. Every call that succeeded fits. */
export function defaultWindow(agent: Agent, model: Model, recorded: Model): Window {
  // What the log says of the window was said of the model in it.
  if (isSwapped(model, recorded) && model.window) return modelWindow(model);
  const stated = statedWindow(agent, model);
  const largest = largestPrompt(agent);
  if (largest <= stated.tokens) return stated;
  // A log may state a little less than the model takes. Otherwise the model has a larger window.
  const usual = agent.window ? undefined : USUAL_WINDOWS.find((tokens) => tokens >= largest);
  const unit = 10 ** Math.max(String(largest).length - 2, 0);
  return { tokens: usual ?? Math.ceil(largest / unit) * unit, source: "calls" };
}

const largestPrompt = rememberWeakly(({ cycles }: Agent) =>
  cycles.reduce((most, { usage }) => Math.max(most, usage?.inputTokens ?? 0), 0),
);

function statedWindow(agent: Agent, model: Model): Window {
  if (agent.window) return { tokens: agent.window, source: "log" };
  const compactedAt = agent.autoCompactedAtTokens ?? Infinity;
  const implied = USUAL_WINDOWS.find((tokens) => tokens >= compactedAt);
  if (implied && implied < (model.window ?? Infinity))
    return { tokens: implied, source: "compaction" };
  return modelWindow(model);
}

export function modelWindow({ window, isWindowAssumed }: Model): Window {
  return {
    tokens: window ?? ASSUMED_WINDOW,
    source: window && !isWindowAssumed ? "model" : "assumed",
  };
}
