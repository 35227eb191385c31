import { formatCount } from "../base/wording";
import type { Model } from "../models/catalogue";
import type { Window } from "./window";

/** What is assumed of a model, if anything is. `isPriceLogged` is whether its log says what it costs. */
export function describeAssumed(
  { id, assumedFrom, prices }: Model,
  window: Window | undefined,
  isPriceLogged: boolean,
): string | undefined {
  const tokens = window?.source === "assumed" && formatCount(window.tokens);
  if (assumedFrom) {
    const assumed = [
      tokens && `window of ${tokens}`,
      !isPriceLogged && !prices && "price",
      "rules",
    ];
    const list = new Intl.ListFormat("en-GB").format(assumed.filter((each) => each !== false));
    return `${id} is not in the price data, so its ${list} are assumed from ${assumedFrom}.`;
  }
  if (!tokens) return undefined;
  const cause = id ? `The window of ${id} is not known` : "The transcript names no model";
  return `${cause}, so ${tokens} tokens are assumed. Set "window" in the policy.`;
}
