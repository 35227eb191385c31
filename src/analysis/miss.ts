import { formatCount } from "../base/wording";
import type { CacheUse, MissCause } from "../cache/simulate";

/** Each completes "The cache missed because…". The message is the first that changed. */
const CAUSES: Record<MissCause, (message: string) => string> = {
  first: () => "this is the agent's first call",
  model: () => "the model changed",
  expired: () => "the entry had expired",
  "look-back": () => "the last entry is too far before any breakpoint",
  "too-short": () => "the prefix is under the model's minimum",
  "no-breakpoints": () => "the policy sets no breakpoints",
  provider: () => "the provider did not serve what it could have, as the log's usage shows",
  unrecorded: () => "something that the log does not record left the prompt",
  system: (message) => `${message} changed the system prompt`,
  removal: (message) => `${message} left the view`,
  summary: () => "the summary was rewritten",
  trim: (message) => `${message} was trimmed`,
  rewrite: (message) => `the run rewrote ${message}`,
  shape: (message) => `${message} was shaped`,
  cap: (message) => `${message} was capped`,
  arguments: (message) => `${message} lost its arguments`,
  reasoning: (message) => `${message} lost its reasoning`,
  invalidated: (message) => `${message} lost its reasoning`,
};

/** The number of the first message that changed, where that caused a miss. */
export function firstChanged({ changed }: CacheUse): number | undefined {
  return changed?.source && changed.source.index + 1;
}

export function describeMiss(cause: MissCause, messageNumber: number | undefined): string {
  return CAUSES[cause](messageNumber ? `message ${formatCount(messageNumber)}` : "a message");
}

export const MISS_CAUSES = Object.keys(CAUSES) as MissCause[];
