import type { Agent } from "../transcript/transcript";
import type { Model } from "./catalogue";

export type WindowSource = "policy" | "log" | "compaction" | "model" | "assumed";

export interface Window {
  tokens: number;
  source: WindowSource;
}

const ASSUMED_WINDOW = 128_000;

/** The windows that agents which compact by themselves are run with. */
const USUAL_WINDOWS = [200_000, 1_000_000];

/** The window that a recorded agent had, by the best evidence there is. */
export function recordedWindow(agent: Agent, model: Model): Window {
  if (agent.window) return { tokens: agent.window, source: "log" };
  const compactedAt = agent.autoCompactedAtTokens ?? Infinity;
  const implied = USUAL_WINDOWS.find((tokens) => tokens >= compactedAt);
  if (implied && implied < (model.window ?? Infinity))
    return { tokens: implied, source: "compaction" };
  return modelWindow(model);
}

export function modelWindow({ window }: Model): Window {
  return window
    ? { tokens: window, source: "model" }
    : { tokens: ASSUMED_WINDOW, source: "assumed" };
}
