/** Where a request asks for cache entries. The simulation and the exports both use this. */
import type { Outcome } from "../engine/context";
import type { History } from "../engine/history";
import type { Entry } from "../engine/lifetimes";
import { isInView } from "../engine/view";
import type { CacheRules } from "../models/schema";

export interface Breakpoints {
  /** After the tools and the system prompt. */
  readonly afterSystem: boolean;
  /** After each of these messages, in the order they are sent. */
  readonly after: readonly Entry[];
}

const NO_BREAKPOINTS: Breakpoints = { afterSystem: false, after: [] };

export function breakpointsAt(
  history: History,
  step: number,
  { landmarks, call: { settings } }: Outcome,
  kind: CacheRules["kind"],
): Breakpoints {
  const { newestPlaceholder, nextToTrim, last } = landmarks;
  if (settings.cache.breakpoints === "none" || !last) return NO_BREAKPOINTS;
  if (settings.cache.breakpoints === "last") return { afterSystem: false, after: [last] };

  let beforeNextTrim = nextToTrim && previous(history, step, nextToTrim);
  // Emptying arguments changes the call as well, and OpenAI's calls have no block to carry a mark.
  const skipsCall = kind === "messages" || (settings.trim && settings.trim.arguments);
  while (skipsCall && beforeNextTrim?.arrival.role === "assistant")
    beforeNextTrim = previous(history, step, beforeNextTrim);

  // The two marks before the last may be in either order, or be one.
  const isSwapped = (newestPlaceholder?.position ?? -1) > (beforeNextTrim?.position ?? -1);
  const after: Entry[] = [];
  for (const entry of isSwapped
    ? [beforeNextTrim, newestPlaceholder, last]
    : [newestPlaceholder, beforeNextTrim, last])
    if (entry && entry.unit.role !== "system" && !after.includes(entry)) after.push(entry);
  return { afterSystem: true, after };
}

/** The message before this one in the view. */
function previous({ sent }: History, step: number, { position }: Entry): Entry | undefined {
  for (let at = position - 1, entry; (entry = sent[at]); at--)
    if (isInView(entry.unit, step)) return entry;
  return undefined;
}
