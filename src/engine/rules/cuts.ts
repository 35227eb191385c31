/** What it is worth to trim. An edit makes the provider write its cache again from there on. */
import { formatCost, formatShare } from "../../base/wording";
import type { Sizes } from "../../tokens/sizes";
import type { OpenHistory } from "../history";
import type { Plan } from "../plan";
import { NEVER, type Entry, type Terms } from "../steps";
import type { KeptResult } from "./kept-results";
import { Suffixes } from "./suffixes";

/** What it would mean to trim every result that is due from one of them on, in dollars. */
export interface Cut {
  readonly from: Entry;
  /** What they have cost since they were due, this call included. */
  readonly carried: number;
  /** The rewrite of the cache, and any reasoning that goes with it. */
  readonly price: number;
  readonly savedPerCall: number;
}

export const pays = ({ carried, price }: Cut) => carried >= price;

/**
 * A run may end at any call. So after this many calls, a cut may leave it dearer by at most this share
 * of what it has cost. The second was chosen on real runs, which docs/deciding.md names.
 */
const RISKS = [
  { calls: 1, share: 0.09 },
  { calls: 7, share: 0.02 },
];

export function isRash(
  { price, savedPerCall }: Cut,
  { tokens, previous }: Plan,
  { read, write }: Terms,
): boolean {
  const spent =
    (previous ? previous.tokensSent + previous.tokensPassed : 0) * read + tokens * write;
  return RISKS.some(({ calls, share }) => price - savedPerCall * calls > spent * share);
}

export function describeCut({ carried, price }: Cut, { isPriced }: Terms): string {
  return isPriced
    ? `carrying what is due comes to ${formatCost(carried)}, against ${formatCost(price)} to rewrite the cache`
    : `carrying what is due comes to ${formatShare(carried / price)} of a rewrite of the cache`;
}

export class Cuts {
  private readonly suffixes: Suffixes;

  constructor(
    private readonly history: Readonly<OpenHistory>,
    sizes: Sizes,
  ) {
    this.suffixes = new Suffixes(history, sizes);
  }

  /** The cut of all that is due now from this position on. Nothing is rewritten from `freeFrom` on. */
  from(
    position: number,
    waiting: readonly KeptResult[],
    plan: Plan,
    freeFrom = NEVER,
  ): Cut | undefined {
    const { clock, unsent } = this.history;
    const newTokens = unsent.reduce((sum, { tokens }) => sum + tokens, 0);
    return this.search(waiting, plan, { clock, position, freeFrom, newTokens, wantsBest: false });
  }

  /** The cut that will be nearest to paying at the next call. */
  next(waiting: readonly KeptResult[], plan: Plan): Cut | undefined {
    const clock = this.history.clock + 1;
    return this.search(waiting, plan, {
      clock,
      position: 0,
      freeFrom: NEVER,
      newTokens: 0,
      wantsBest: true,
    });
  }

  /** Goes back through the results. `newTokens` are written in any case. */
  private search(
    waiting: readonly KeptResult[],
    { call: { terms, reasoning }, editedAt }: Plan,
    { clock, position, freeFrom, newTokens, wantsBest }: Search,
  ): Cut | undefined {
    if (!terms) return undefined;
    const { suffixes } = this;
    const { read, write, output } = terms;
    suffixes.update();
    let from: Entry | undefined;
    let bestCarried = 0;
    let bestPrice = 0;
    let bestTokens = 0;
    let savedTokens = 0;
    let carried = 0;
    for (let at = waiting.length - 1; at >= 0; at--) {
      const { entry, due, savedTokens: tokens } = waiting[at] as KeptResult;
      if (due > clock) continue;
      if (position > 0 && entry.position < position) break;
      const isFree = entry.position >= freeFrom;
      savedTokens += tokens;
      carried += tokens * ((clock - due) * read + (isFree ? write : read));
      const invalidates = reasoning === "bound" && entry.unit.order < editedAt;
      const lostTokens = invalidates ? suffixes.reasoningAfter(entry.unit) : 0;
      const keptTokens = suffixes.tokensFrom(entry.unit) - newTokens - savedTokens - lostTokens;
      const price = (isFree ? 0 : Math.max(keptTokens, 0) * (write - read)) + lostTokens * output;
      if (wantsBest && from && carried - price < bestCarried - bestPrice) continue;
      from = entry;
      bestCarried = carried;
      bestPrice = price;
      bestTokens = savedTokens;
    }
    return (
      from && { from, carried: bestCarried, price: bestPrice, savedPerCall: bestTokens * read }
    );
  }
}

interface Search {
  readonly clock: number;
  readonly position: number;
  readonly freeFrom: number;
  readonly newTokens: number;
  readonly wantsBest: boolean;
}
