/** Where a request asks for cache entries. The simulation and the exports both use this. */
import type { Entry, History, Outcome } from "../engine/steps";
import { isInView } from "../engine/view";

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
  { cutAt, newestTrimmed, nextToChange, last, call: { settings, model } }: Outcome,
): Breakpoints {
  if (settings.cache.breakpoints === "none" || !last) return NO_BREAKPOINTS;
  if (settings.cache.breakpoints === "last") return { afterSystem: false, after: [last] };

  // Emptying arguments changes the call as well, and OpenAI's calls have no block to carry a mark.
  const skipsCall =
    model.cache.kind === "messages" ||
    [settings.trim, settings.clear].some((rule) => rule && rule.arguments);
  const settled = cutAt ? markBefore(history, step, cutAt, skipsCall) : newestTrimmed;
  const beforeNext = nextToChange && markBefore(history, step, nextToChange, skipsCall);

  // The two marks before the last may be in either order, or be one.
  const isSwapped = (settled?.position ?? -1) > (beforeNext?.position ?? -1);
  const after: Entry[] = [];
  for (const entry of isSwapped ? [beforeNext, settled, last] : [settled, beforeNext, last])
    if (entry && entry.unit.role !== "system" && !after.includes(entry)) after.push(entry);
  return { afterSystem: true, after };
}

/** The message before this one in the view that can carry a mark. */
function markBefore(
  { sent }: History,
  step: number,
  { position }: Entry,
  skipsCall: boolean,
): Entry | undefined {
  for (let at = position - 1, entry; (entry = sent[at]); at--)
    if (isInView(entry.unit, step) && !(skipsCall && entry.role === "assistant")) return entry;
  return undefined;
}
