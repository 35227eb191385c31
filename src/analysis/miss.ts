import { formatCount } from "../base/wording";
import type { CacheUse, MissCause } from "../cache/simulate";

/** Each completes "The cache missed because…". The first message that changed takes the place of `%`. */
const CAUSES: Record<MissCause, string> = {
  first: "this is the agent's first call",
  model: "the model changed",
  expired: "the entry had expired",
  "look-back": "the last entry is too far before any breakpoint",
  "too-short": "the prefix is under the model's minimum",
  "no-breakpoints": "the policy sets no breakpoints",
  provider: "the provider did not serve what it could have, as the log's usage shows",
  unrecorded: "something that the log does not record left the prompt",
  system: "% changed the system prompt",
  removal: "% left the view",
  summary: "the summary was rewritten",
  change: "% was changed",
};

/** What JSON output calls the cause. */
export const missName = ({ miss, edit }: CacheUse) => edit?.kind?.name ?? miss;

export const missTemplate = ({ miss, edit }: CacheUse) =>
  edit?.kind ? `% ${edit.kind.verb}` : miss && CAUSES[miss];

/** The number of the first message that changed, where that caused a miss. */
export function firstChanged({ edit }: CacheUse): number | undefined {
  return edit?.entry?.source && edit.entry.source.index + 1;
}

export function describeMiss(template: string, messageNumber: number | undefined): string {
  return template.replace(
    "%",
    messageNumber ? `message ${formatCount(messageNumber)}` : "a message",
  );
}

export const describeCause = (cause: MissCause) => describeMiss(CAUSES[cause], undefined);

/** Why this call missed the cache, if it did. */
export function causeOfMiss(use: CacheUse): string | undefined {
  return use.miss && describeMiss(missTemplate(use) ?? "", firstChanged(use));
}
