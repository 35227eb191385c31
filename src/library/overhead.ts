/** What takes room in a live call's window beside its view: tokens that our estimate misses, and the reply. */
import { asNumber, asString, dig } from "../base/json";
import type { Steps } from "../engine/steps";
import type { Model } from "../models/catalogue";
import { sectionFor } from "../policy/resolve";
import { modelWindow } from "../replay/window";
import type { Part } from "../transcript/parts";
import type { Setup } from "../transcript/transcript";
import { DEFAULT_MAX_TOKENS } from "../writers/anthropic";

/** However far off the estimates have been, new text is taken to be at most this much larger. */
const MOST_CORRECTION = 0.5;

/** An excess up to this share of the budget is believed at once, since a false one would remove little. */
const HARMLESS_SHARE = 0.1;

/** The hidden tokens of a next call that adds `newTokens`: the last excess, and as much again in proportion. */
export function hiddenTokensAfter(steps: Steps, newTokens: number): number {
  const step = steps.outcomes.length - 1;
  const last = steps.outcomes[step];
  if (!last) return 0;
  const { hiddenTokens, windowTokens } = last.call;
  const measured = excessAt(steps, step);
  // A request that is never sent gets no usage, so a figure that stops requests would stand for ever.
  if (!measured)
    return last.overflow && last.tokens - hiddenTokens <= windowTokens ? 0 : hiddenTokens;

  // Usage that adds up several calls looks like a leap, so a leap counts only once it is repeated.
  const { counted, excess } = measured;
  const leap = Math.max(counted * MOST_CORRECTION, last.budgetTokens * HARMLESS_SHARE);
  if (excess > excessBefore(steps, step) + leap) return hiddenTokens;
  // A result larger than the budget will be capped, so not all of it is sent.
  const sentTokens = Math.min(newTokens, last.budgetTokens / 4);
  return Math.round(excess + Math.min(excess / counted, MOST_CORRECTION) * sentTokens);
}

function excessBefore(steps: Steps, step: number): number {
  for (let at = step - 1, measured; at >= 0; at--)
    if ((measured = excessAt(steps, at))) return measured.excess;
  return 0;
}

/** How far a call's usage exceeds our count. Undefined if it has none that could be the size of its prompt. */
function excessAt({ agent, outcomes }: Steps, step: number) {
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

const LIMIT_PATHS = [
  ["max_completion_tokens"],
  ["max_tokens"],
  ["max_output_tokens"],
  ["maxOutputTokens"],
  ["generationConfig", "maxOutputTokens"],
  ["generation_config", "max_output_tokens"],
  ["config", "maxOutputTokens"],
];

/** A prompt and the longest reply that it allows must fit the window together. A policy's own reserve replaces this. */
export function replyTokensOf(
  { policy, request: { dialect, fields } }: Setup,
  agent: string,
  model: Model,
  windowTokens: number,
): number {
  if ((sectionFor(policy, agent)?.reserve ?? policy.reserve) !== undefined) return 0;
  const stated = LIMIT_PATHS.map((path) => asNumber(dig(fields, ...path))).find(Boolean);
  const limit = Math.ceil(stated ?? (dialect === "anthropic" ? DEFAULT_MAX_TOKENS : 0));
  // A policy's window may be a working size far below the model's, and so small that the limit cannot be meant for it.
  const beyond = limit > windowTokens / 2 ? modelWindow(model).tokens - windowTokens : 0;
  const tokens = limit - Math.max(beyond, 0);
  return tokens > 0 && tokens < windowTokens ? tokens : 0;
}
