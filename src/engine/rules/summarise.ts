/**
 * Old units give way to one running summary. The summary is not written yet, so room is planned
 * for the most that it may take.
 */
import type { Settings } from "../../policy/presets";
import { departureUnder } from "../../policy/strategies";
import { SMALLEST_SUMMARY_TOKENS } from "../../policy/schema";
import { joinText, textPart } from "../../transcript/parts";
import type { Utterance } from "../../transcript/transcript";
import type { OpenHistory } from "../history";
import type { Plan, Rule } from "../plan";
import { NEVER, type Departure, type Reason, type SummaryRequest, type Unit } from "../steps";
import { openedTokens, pinnedTokens, removeUntil, type Remainder } from "./removal-order";

export const summaryMessage = (text: string): Utterance => ({
  role: "user",
  parts: [textPart(text)],
});

const EMPTY_SUMMARY = summaryMessage("");

/** What a summary is written from. */
export const materialOf = (
  previous: Unit | undefined,
  units: readonly Unit[],
): Omit<SummaryRequest, "maxTokens"> => ({
  previous: previous && joinText(previous.entries.flatMap(({ message }) => message.parts)),
  entries: units
    .toSorted((a, b) => a.order - b.order)
    .flatMap(({ entries }) => entries.filter(({ repair }) => !repair)),
});

export const summarise: Rule = (settings, history, sizes) => {
  if (departureUnder(settings) !== "summarised") return undefined;
  const { when } = settings.summary;
  const reason: Reason<Departure> = {
    name: "summarised",
    fate: "summarised",
    loss: "it was summarised away",
    explain: (cycle) => `Summarised at cycle ${cycle}, by summary.when = "${when}".`,
  };
  return {
    plan(plan) {
      const isDue = when === "every-cycle" || plan.tokens >= plan.highTokens;
      if (isDue && pinnedTokens(history, plan) <= plan.call.windowTokens)
        planSummary(plan, history, settings, sizes.message(EMPTY_SUMMARY), reason);
    },
  };
};

/** A summary that tells of a branch which the run has abandoned is written again without it. */
export const forgetAbandonedBranch: Rule = (_, history, sizes) => ({
  plan(plan) {
    const { summaryWithoutBranch: material, summary } = history;
    if (!material) return;
    plan.summary = {
      previous: material.previous,
      entries: [...material.entries, ...(plan.summary?.entries ?? [])],
      maxTokens: plan.summary?.maxTokens ?? (summary?.tokens ?? 0) - sizes.message(EMPTY_SUMMARY),
    };
  },
});

/** `restTokens` is its size less the text of the summary that it would need. */
type Option = Remainder & { restTokens: number };

/** `framingTokens` is what a summary costs beyond its text. */
function planSummary(
  plan: Plan,
  history: Readonly<OpenHistory>,
  { summary: { keepLast, maxTokens } }: Settings,
  framingTokens: number,
  reason: Reason<Departure>,
): void {
  const current = history.summary;
  const quarter = Math.ceil(maxTokens / 4);
  const { highTokens, lowTokens } = plan;

  const options: Option[] = [];
  let order = current?.order ?? NEVER;
  const removable = removeUntil(history, plan, (remainder, removed) => {
    for (const unit of removed.slice(options.at(-1)?.removedCount))
      order = Math.min(order, unit.order);
    const restTokens = openedTokens(remainder, order, plan) + (order === NEVER ? 0 : framingTokens);
    options.push({ ...remainder, restTokens });
    return false;
  });
  const currentTokens = current ? current.tokens - framingTokens : 0;
  const sizeOf = ({ restTokens, removedCount }: Option, textTokens: number) =>
    restTokens + (removedCount > 0 ? textTokens : Math.min(textTokens, currentTokens));
  const reachesLow = (textTokens: number) => (option: Option) =>
    sizeOf(option, textTokens) <= lowTokens;

  // First goes what the policy asks to summarise. Then the summary shrinks, and only then does more go.
  const firstKept = keepLast === "fit" ? NEVER : firstOfLast(history, keepLast);
  const asked = options.findIndex(
    keepLast === "fit" ? reachesLow(maxTokens) : ({ next }) => next.order >= firstKept,
  );
  const candidates = options.slice(Math.max(asked, 0));
  const enough = options.slice(asked).find(reachesLow(quarter));
  const chosen =
    enough ?? candidates.find((each) => sizeOf(each, quarter) < highTokens) ?? candidates.at(-1);
  if (!chosen || sizeOf(chosen, SMALLEST_SUMMARY_TOKENS) > plan.call.windowTokens) return;

  // It goes below a quarter only where that alone keeps the view within its budget.
  const least = Math.min(
    quarter,
    Math.max(plan.budgetTokens - chosen.restTokens, SMALLEST_SUMMARY_TOKENS),
  );
  const allowed = Math.min(Math.max(Math.floor(lowTokens - chosen.restTokens), least), maxTokens);
  const removed = removable.slice(0, chosen.removedCount);
  plan.remove(removed, reason);
  plan.lowOutOfReach = !enough;
  if (removed.length > 0 || currentTokens > allowed)
    plan.summary = { ...materialOf(current, removed), maxTokens: allowed };
}

/** The order of the first unit that holds one of the last `count` messages. */
function firstOfLast({ tip }: Readonly<OpenHistory>, count: number): number {
  let first = NEVER;
  for (let unit = tip; unit && count > 0; unit = unit.parent) {
    if (unit.role === "system") continue;
    // Past the first unit that has gone, whatever is still in the view is there by right.
    if (unit.until !== NEVER) break;
    count -= unit.entries.filter(({ repair }) => !repair).length;
    first = unit.order;
  }
  return first;
}
