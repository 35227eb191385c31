/** What it is worth to trim. An edit makes the provider write its cache again from there on. */
import { formatCost, formatShare } from "../../base/wording";
import type { Sizes } from "../../tokens/sizes";
import type { OpenHistory } from "../history";
import type { Plan } from "../plan";
import { NEVER, type Entry, type Terms } from "../steps";
import type { OpenEntry, OpenUnit } from "../units";
import type { KeptResult } from "./kept-results";
import { Suffixes } from "./suffixes";

/** What it would mean to trim every result that is due from one of them on, in dollars. */
export interface Cut extends Balance {
  readonly from: Entry;
  readonly savedPerCall: number;
}

interface Balance {
  /** What they have cost since they were due, this call included. */
  readonly carried: number;
  /** The rewrite of the cache, and any reasoning that goes with it. */
  readonly price: number;
}

export const pays = ({ carried, price }: Balance) => carried >= price;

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

export function describeCut({ carried, price }: Balance, { isPriced }: Terms): string {
  return isPriced
    ? `carrying what is due comes to ${formatCost(carried)}, against ${formatCost(price)} to rewrite the cache`
    : `carrying what is due comes to ${formatShare(carried / price)} of a rewrite of the cache`;
}

/** Finds cuts among the results that are waiting, by going back from the newest. */
export class Cuts {
  private readonly suffixes: Suffixes;

  constructor(
    private readonly waiting: readonly KeptResult[],
    private readonly history: Readonly<OpenHistory>,
    sizes: Sizes,
  ) {
    this.suffixes = new Suffixes(history, sizes);
  }

  /** The cut of all that is due now from this position on. Nothing is rewritten from `freeFrom` on. */
  from(position: number, plan: Plan, terms: Terms, freeFrom = NEVER): Cut | undefined {
    const { waiting } = this;
    const { clock, unsent } = this.history;
    const { read, write } = terms;
    let first: OpenEntry | undefined;
    let savedTokens = 0;
    let carried = 0;
    for (let at = waiting.length - 1; at >= 0; at--) {
      const { entry, due, savedTokens: tokens } = waiting[at] as KeptResult;
      if (due > clock) continue;
      if (position > 0 && entry.position < position) break;
      first = entry;
      savedTokens += tokens;
      carried += tokens * ((clock - due) * read + (entry.position >= freeFrom ? write : read));
    }
    if (!first) return undefined;

    this.suffixes.update();
    // What is new is written in any case.
    const newTokens = unsent.reduce((sum, { tokens }) => sum + tokens, 0);
    const spared = first.position >= freeFrom ? NEVER : savedTokens + newTokens;
    const price = this.priceOf(first.unit, spared, intactUpTo(plan), terms);
    return { from: first, carried, price, savedPerCall: savedTokens * read };
  }

  /** The cut that will be nearest to paying at the next call. */
  next(plan: Plan, terms: Terms): Cut | undefined {
    const { waiting } = this;
    const clock = this.history.clock + 1;
    const { read } = terms;
    const intact = intactUpTo(plan);
    this.suffixes.update();
    let best: OpenEntry | undefined;
    let bestCarried = 0;
    let bestPrice = 0;
    let bestTokens = 0;
    let savedTokens = 0;
    let carried = 0;
    for (let at = waiting.length - 1; at >= 0; at--) {
      const { entry, due, savedTokens: tokens } = waiting[at] as KeptResult;
      if (due > clock) continue;
      savedTokens += tokens;
      carried += tokens * ((clock - due) * read + read);
      const price = this.priceOf(entry.unit, savedTokens, intact, terms);
      if (best && carried - price < bestCarried - bestPrice) continue;
      best = entry;
      bestCarried = carried;
      bestPrice = price;
      bestTokens = savedTokens;
    }
    return (
      best && {
        from: best,
        carried: bestCarried,
        price: bestPrice,
        savedPerCall: bestTokens * read,
      }
    );
  }

  /** An edit in this unit has all from there on written again, but for `sparedTokens`. */
  private priceOf(unit: OpenUnit, sparedTokens: number, intact: number, terms: Terms): number {
    const { suffixes } = this;
    const lostTokens = unit.order < intact ? suffixes.reasoningAfter(unit) : 0;
    const rewritten = Math.max(suffixes.tokensFrom(unit) - sparedTokens - lostTokens, 0);
    return rewritten * (terms.write - terms.read) + lostTokens * terms.output;
  }
}

/** An edit before this order invalidates reasoning that the plan would otherwise leave. */
const intactUpTo = ({ call, editedAt }: Plan) => (call.reasoning === "bound" ? editedAt : -1);
