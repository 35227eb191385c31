/**
 * An edit makes the provider write its cache again from there on. So results that are due wait until
 * that is free, or until carrying them has cost as much as the rewrite would. However the run goes
 * on, that loses no more than the waiting had already cost.
 */
import { formatCost, formatShare } from "../../base/wording";
import { trimUnder } from "../../policy/strategies";
import type { OpenHistory } from "../history";
import type { Plan, Rule } from "../plan";
import { NEVER, type Entry, type Terms } from "../steps";
import { replacesPrompt } from "../view";
import { Candidates, type Candidate } from "./candidates";
import { createTrimmer } from "./placeholder";
import { Suffixes } from "./suffixes";

/**
 * A run may end at any call. So after this many calls, a cut may leave it dearer by at most this share
 * of what it has cost. The second was chosen on real runs, which docs/deciding.md names.
 */
const RISKS = [
  { calls: 1, share: 0.09 },
  { calls: 7, share: 0.02 },
];

interface Waiting {
  readonly candidate: Candidate;
  readonly dueAt: number;
}

/** What it would mean to trim every result that is due from one of them on, in dollars. */
interface Cut {
  readonly from: Entry;
  /** What they have cost since they were due, this call included. */
  readonly carried: number;
  /** The rewrite of the cache, and any reasoning that goes with it. */
  readonly price: number;
  readonly savedPerCall: number;
}

/** From this position on, all that is due goes. */
interface Occasion {
  readonly position: number;
  readonly reason: string;
}

export const trimWhenItPays: Rule = (settings, history, sizes) => {
  const trim = trimUnder(settings, "it-pays");
  if (!trim) return undefined;
  const trimmer = createTrimmer(trim, sizes);
  const candidates = new Candidates(trim);
  const suffixes = new Suffixes(history, sizes);
  const byEntry = new Map<Entry, Candidate>();
  let untrimmed: Candidate[] = [];
  let nextCut: Cut | undefined;

  /** The cuts at this clock, the latest first. Nothing is rewritten from `freeFrom` on, nor among `newTokens`. */
  function cutsOf(
    waiting: readonly Waiting[],
    { call, editedAt }: Plan,
    { read, write, output }: Terms,
    {
      clock,
      freeFrom = NEVER,
      newTokens = 0,
    }: { clock: number; freeFrom?: number; newTokens?: number },
  ): Cut[] {
    const cuts = [];
    let [savedTokens, carried] = [0, 0];
    for (const {
      candidate: { entry },
      dueAt,
    } of waiting.toReversed()) {
      if (dueAt > clock) continue;
      const tokens = trimmer.savingOf(entry);
      const isFree = entry.position >= freeFrom;
      savedTokens += tokens;
      carried += tokens * ((clock - dueAt) * read + (isFree ? write : read));
      const invalidates = call.reasoning === "bound" && entry.unit.order < editedAt;
      const lostTokens = invalidates ? suffixes.reasoningAfter(entry.unit) : 0;
      const keptTokens = suffixes.tokensFrom(entry.unit) - newTokens - savedTokens - lostTokens;
      const rewrite = isFree ? 0 : Math.max(keptTokens, 0) * (write - read);
      cuts.push({
        from: entry,
        carried,
        price: rewrite + lostTokens * output,
        savedPerCall: savedTokens * read,
      });
    }
    return cuts;
  }

  function occasionOf(waiting: readonly Waiting[], plan: Plan): Occasion | undefined {
    const {
      call: { terms },
      previous,
    } = plan;
    if (!terms) return { position: 0, reason: "nothing is cached" };
    if (plan.tokens >= plan.rolling.highTokens) return { position: 0, reason: "the view was full" };
    const broken = brokenCache(plan, history, waiting);
    const cuts = cutsOf(waiting, plan, terms, {
      clock: history.clock,
      freeFrom: broken?.position,
      newTokens: history.unsent.reduce((sum, { tokens }) => sum + tokens, 0),
    });
    // The cache can be read only up to a mark, and the last call left one before its `nextToChange`.
    const marked = previous?.nextToChange;
    const paid = marked && cuts.findLast(({ from }) => from.position >= marked.position);
    const free =
      broken && cuts.findLast((cut) => cut.from.position >= broken.position && pays(cut));
    if (
      paid &&
      paid.from.position < (broken?.position ?? NEVER) &&
      pays(paid) &&
      !isRash(paid, plan, terms)
    ) {
      plan.cutAt = marked;
      return { position: paid.from.position, reason: compare(paid, terms) };
    }
    return free && { position: free.from.position, reason: broken.reason };
  }

  return {
    track(entry) {
      const { callCount, trimmable, trimmableTokens } = entry.blueprint;
      if (callCount > 0) candidates.noteReply(entry);
      // A result that its placeholder would not halve is not worth losing.
      if (!trimmable || trimmableTokens < 2 * trimmer.roomTokens) return;
      const candidate = candidates.noteResult(entry, trimmable);
      if (!candidate) return;
      untrimmed.push(candidate);
      byEntry.set(entry, candidate);
    },

    plan(plan) {
      const { step, clock } = history;
      const { terms } = plan.call;
      nextCut = undefined;
      untrimmed = untrimmed.filter(({ entry }) => trimmer.savingOf(entry) > 0);
      if (untrimmed.length === 0 || plan.tokens <= plan.mark(trim.above)) return;
      if (terms) suffixes.update();
      let waiting = untrimmed
        .filter(({ entry }) => entry.protections === 0)
        .map((candidate) => ({ candidate, dueAt: candidate.dueAt(step) }));

      const trimWhere = (goes: (each: Waiting) => boolean, reason: string) => {
        for (const { candidate } of waiting.filter(goes))
          trimmer.trim(
            plan,
            candidate.entry,
            (cycle) =>
              `Trimmed from cycle ${cycle}: ${candidate.describe(step, clock)}, and ${reason}.`,
          );
        waiting = waiting.filter((each) => !goes(each));
      };
      const occasion = occasionOf(waiting, plan);
      if (occasion)
        trimWhere(
          ({ candidate, dueAt }) => dueAt <= clock && candidate.entry.position >= occasion.position,
          occasion.reason,
        );
      // Losing a result that is in use does less harm than losing whole turns.
      if (plan.tokens >= plan.rolling.highTokens)
        trimWhere(({ candidate }) => candidate.oldAt <= clock, "yet the view was full");

      for (const cut of terms ? cutsOf(waiting, plan, terms, { clock: clock + 1 }) : [])
        if (!nextCut || gainOf(cut) >= gainOf(nextCut)) nextCut = cut;
      plan.explainWait = waitExplainer(byEntry, step, clock, nextCut, terms);
    },

    next: () => nextCut?.from,
  };
};

const gainOf = ({ carried, price }: Cut) => carried - price;
const pays = (cut: Cut) => gainOf(cut) >= 0;

function isRash(
  { price, savedPerCall }: Cut,
  { tokens, previous }: Plan,
  { read, write }: Terms,
): boolean {
  const { tokensSent = 0, tokensPassed = 0 } = previous ?? {};
  const spent = (tokensSent + tokensPassed) * read + tokens * write;
  return RISKS.some(({ calls, share }) => price - savedPerCall * calls > spent * share);
}

/** From where this call writes the cache again in any case. */
function brokenCache(
  { call, previous, changes }: Plan,
  { unsent, step }: Readonly<OpenHistory>,
  waiting: readonly Waiting[],
): Occasion | undefined {
  const before = previous?.call;
  if (!before || call.time - before.time > (before.terms?.lifetimeMs ?? 0))
    return { position: 0, reason: "the cache had expired, so that was free" };
  const reason = "the cache was broken there anyway";
  const isNewPrompt = call.requestTokens !== before.requestTokens || unsent.some(replacesPrompt);
  if (isNewPrompt || call.model.id !== before.model.id) return { position: 0, reason };
  const rewritten = waiting.find(({ candidate }) => {
    const last = candidate.entry.changes.at(-1);
    return last?.step === step && !last.isPass;
  });
  let position = rewritten?.candidate.entry.position ?? NEVER;
  for (const { entry } of changes)
    if (entry.position >= 0) position = Math.min(position, entry.position);
  return position === NEVER ? undefined : { position, reason };
}

function compare({ carried, price }: Cut, { isPriced }: Terms): string {
  return isPriced
    ? `carrying what is due comes to ${formatCost(carried)}, against ${formatCost(price)} to rewrite the cache`
    : `carrying what is due comes to ${formatShare(carried / price)} of a rewrite of the cache`;
}

/** It is made apart from the plan, so that an outcome holds on to nothing else of that. */
function waitExplainer(
  byEntry: ReadonlyMap<Entry, Candidate>,
  step: number,
  clock: number,
  nextCut: Cut | undefined,
  terms: Terms | undefined,
): Plan["explainWait"] {
  return (entry) => {
    const candidate = byEntry.get(entry);
    if (!candidate) return undefined;
    const state = candidate.describe(step, clock);
    if (candidate.dueAt(step) > clock || !nextCut || !terms) return `it stays: ${state}`;
    const why =
      entry.position < nextCut.from.position
        ? "rewriting the cache from that far back would cost more than it saves"
        : `${compare(nextCut, terms)}${pays(nextCut) ? ", which a short run might not earn back" : ""}`;
    return `it waits: ${state}, but ${why}`;
  };
}
