/** A prompt and the longest reply that it allows must fit the window together. */
import { asNumber, dig } from "../base/json";
import type { Model } from "../models/catalogue";
import { sectionFor } from "../policy/resolve";
import { modelWindow } from "../replay/window";
import type { Setup } from "../transcript/transcript";
import { DEFAULT_MAX_TOKENS } from "../writers/anthropic";

const LIMIT_PATHS = [
  ["max_completion_tokens"],
  ["max_tokens"],
  ["max_output_tokens"],
  ["maxOutputTokens"],
  ["generationConfig", "maxOutputTokens"],
  ["generation_config", "max_output_tokens"],
  ["config", "maxOutputTokens"],
];

/** What to keep free of this window for the reply. A policy that names its own reserve is left to that. */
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
