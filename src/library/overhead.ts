/** What a provider counts beyond our estimate, as far as its usage can be believed. */
import { asString } from "../base/json";
import type { Steps } from "../engine/steps";
import type { Part } from "../transcript/parts";

/** However far off the estimates have been, new text is taken to be at most this much larger. */
const MOST_CORRECTION = 0.5;

/** Being wrong by this share of the budget removes little. */
const HARMLESS_SHARE = 0.1;

/** The hidden tokens of a next call that adds `newTokens`: the last excess, and as much again in proportion. */
export function hiddenTokensAfter(steps: Steps, newTokens: number): number {
  const step = steps.outcomes.length - 1;
  const last = steps.outcomes[step];
  if (!last) return 0;
  const { hiddenTokens, windowTokens } = last.call;
  const report = reportAt(steps, step);
  // A request that is never sent gets no usage, so a figure that stops requests would stand for ever.
  if (!report)
    return last.overflow && last.tokens - hiddenTokens <= windowTokens ? 0 : hiddenTokens;

  // Usage that adds up several calls looks like a leap, so a leap counts only once it is repeated.
  const { counted, excess } = report;
  const leap = Math.max(counted * MOST_CORRECTION, last.budgetTokens * HARMLESS_SHARE);
  if (excess > excessBefore(steps, step) + leap) return hiddenTokens;
  // A result larger than the budget will be capped, so not all of it is sent.
  const sentTokens = Math.min(newTokens, last.budgetTokens / 4);
  return Math.round(excess + Math.min(excess / counted, MOST_CORRECTION) * sentTokens);
}

function excessBefore(steps: Steps, step: number): number {
  for (let at = step - 1, report; at >= 0; at--)
    if ((report = reportAt(steps, at))) return report.excess;
  return 0;
}

/** Returns undefined if the call has no usage that could be the size of its prompt. */
function reportAt({ agent, outcomes }: Steps, step: number) {
  const [{ usage, reply, sent } = {}, outcome] = [agent.cycles[step], outcomes[step]];
  if (!usage || !outcome || usage.webSearches || reply?.parts.some(isServerCall)) return undefined;
  const { hiddenTokens, windowTokens, model } = outcome.call;
  if (usage.inputTokens > Math.max(windowTokens, model.window ?? Infinity)) return undefined;
  const counted = outcome.tokens - hiddenTokens + (sent?.sizes.retrieved ?? 0);
  return { counted, excess: Math.max(usage.inputTokens - counted, 0) };
}

/** The provider ran this tool itself, and then read the prompt again with the result. */
const isServerCall = (part: Part) =>
  part.kind !== "call" && /_(?:tool_use|call)$/.test(asString(part.raw?.type) ?? "");
