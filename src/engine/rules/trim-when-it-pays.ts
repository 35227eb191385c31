/**
 * Results that are due wait until trimming them is free, or until carrying them has cost as much as
 * the rewrite of the cache would. However the run goes on, that loses no more than the waiting had cost.
 */
import { trimUnder } from "../../policy/strategies";
import type { OpenHistory } from "../history";
import type { Plan, Rule } from "../plan";
import { NEVER, type ChangeKind } from "../steps";
import { replacesPrompt } from "../view";
import { KeptResults, type KeptResult } from "./kept-results";
import { Cuts, describeCut, isRash, pays, type Cut } from "./cuts";
import { createTrimmer } from "./placeholder";
import { Waits } from "./waits";

/** A reason to trim all that is due from some position on. */
interface Occasion {
  readonly position: number;
  readonly reason: string;
}

const FULL = "the view was full";

export const trimWhenItPays: Rule = (settings, history, sizes) => {
  const trim = trimUnder(settings, "it-pays");
  if (!trim) return undefined;
  const { above } = trim;
  const trimmer = createTrimmer(trim, sizes);
  const keptResults = new KeptResults(trim, trimmer, history, sizes);
  const { waiting } = keptResults;
  const cuts = new Cuts(waiting, history, sizes);
  const waits = new Waits(keptResults);
  let nextCut: Cut | undefined;

  function occasionOf(plan: Plan): Occasion | undefined {
    const { terms } = plan.call;
    if (!terms) return { position: 0, reason: "nothing is cached" };
    if (plan.tokens >= plan.highTokens) return { position: 0, reason: FULL };
    const broken = brokenCache(plan, history, waiting);
    // The cache can be read only up to a mark, and the last call left one before its `nextToChange`.
    const marked = plan.previous?.nextToChange;
    if (marked && marked.position < (broken?.position ?? NEVER)) {
      const cut = cuts.from(marked.position, plan, terms, broken?.position);
      if (cut && pays(cut) && !isRash(cut, plan, terms)) {
        plan.cutAt = marked;
        return { position: marked.position, reason: describeCut(cut, terms) };
      }
    }
    const free = broken && cuts.from(broken.position, plan, terms, broken.position);
    return free && pays(free) ? broken : undefined;
  }

  function trimAmong(goes: (kept: KeptResult) => boolean, plan: Plan, reason: string): void {
    const explain = explainTrim(keptResults, history, reason);
    for (const kept of waiting) {
      if (kept.savedTokens === 0 || kept.entry.protections > 0 || !goes(kept)) continue;
      trimmer.trim(plan, kept.entry, explain);
      keptResults.give(kept);
    }
  }

  function trimOn({ position, reason }: Occasion, plan: Plan): void {
    const { clock } = history;
    trimAmong(({ due, entry }) => due <= clock && entry.position >= position, plan, reason);
    // Losing a result that is in use does less harm than losing whole turns.
    if (plan.tokens >= plan.highTokens)
      trimAmong(({ oldAt }) => oldAt <= clock, plan, `yet ${FULL}`);
  }

  return {
    track: (entry) => keptResults.track(entry),

    plan(plan) {
      nextCut = undefined;
      if (plan.tokens <= plan.mark(above)) return;
      keptResults.takeStock();
      if (waiting.length === 0) return;
      const occasion = occasionOf(plan);
      if (occasion) trimOn(occasion, plan);
      const { terms } = plan.call;
      nextCut = terms && cuts.next(plan, terms);
      waits.note(history, nextCut);
      plan.explainWait = waits.explain;
    },

    next: () => nextCut?.from,
  };
};

/** Finds the position from which this call writes the cache again in any case. */
function brokenCache(
  { call, previous, changes }: Plan,
  { unsent, step, lastChangeStep }: Readonly<OpenHistory>,
  waiting: readonly KeptResult[],
): Occasion | undefined {
  const before = previous?.call;
  if (!before || call.time - before.time > (before.terms?.lifetimeMs ?? 0))
    return { position: 0, reason: "the cache had expired, so that was free" };
  const reason = "the cache was broken there anyway";
  const isNewPrompt =
    call.requestTokens !== before.requestTokens ||
    unsent.some((entry) => entry.blueprint.isEdit && replacesPrompt(entry));
  if (isNewPrompt || call.model.id !== before.model.id) return { position: 0, reason };
  let position = NEVER;
  if (lastChangeStep === step)
    for (const { entry } of waiting) {
      const last = entry.changes.at(-1);
      if (last?.step === step && !last.isPass) position = Math.min(position, entry.position);
    }
  for (const { entry } of changes)
    if (entry.position >= 0) position = Math.min(position, entry.position);
  return position === NEVER ? undefined : { position, reason };
}

/** It is made apart from the plan, so that what is stored holds on to nothing else of that. */
function explainTrim(
  keptResults: KeptResults,
  { step, clock }: Readonly<OpenHistory>,
  reason: string,
): ChangeKind["explain"] {
  return (cycle, entry) =>
    `Trimmed from cycle ${cycle}: ${keptResults.of(entry)?.describe(step, clock)}, and ${reason}.`;
}
