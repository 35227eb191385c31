/**
 * Rule 5: old units fold into one running summary. The summary is not written yet, so room is
 * planned for the most that it may take.
 */
import type { Settings } from "../policy/presets";
import { SMALLEST_SUMMARY_TOKENS } from "../policy/schema";
import { joinText, textPart } from "../transcript/parts";
import type { Utterance } from "../transcript/transcript";
import type { History } from "./history";
import { NEVER, type Entry } from "./lifetimes";
import { REMOVE_NOTHING, type Marks, type Roll } from "./roll";
import { openedTokens, pinnedTokens, walkStages, type Load, type Stage } from "./stages";

/** What the caller is asked to write before the step can be committed. */
export interface SummaryRequest {
  readonly previous: string | undefined;
  /** Oldest first. There are none when the summary only has to shrink. */
  readonly folded: readonly Entry[];
  readonly maxTokens: number;
}

export interface Fold extends Roll {
  readonly summary?: SummaryRequest;
}

export const summaryMessage = (text: string): Utterance => ({
  role: "user",
  parts: [textPart(text)],
});

/** `framingTokens` is what a summary costs beyond its text. */
export function planFold(
  history: History,
  load: Load,
  marks: Marks,
  { keepLast, maxTokens }: Settings["summary"],
  framingTokens: number,
): Fold {
  if (pinnedTokens(history, load) > marks.windowTokens) return REMOVE_NOTHING;
  const current = history.summary;
  const quarter = Math.ceil(maxTokens / 4);

  // Each stage with its size, less the text of the summary that it would need.
  const stages: (Stage & { restTokens: number })[] = [];
  let order = current?.order ?? NEVER;
  const removable = walkStages(history, load, (stage, removed) => {
    for (const unit of removed.slice(stages.at(-1)?.removedCount))
      order = Math.min(order, unit.order);
    const hasSummary = order !== NEVER;
    stages.push({
      ...stage,
      restTokens: openedTokens(stage, order, load) + (hasSummary ? framingTokens : 0),
    });
    return false;
  });
  const currentTokens = current ? current.tokens - framingTokens : 0;
  const sizeAt = ({ restTokens, removedCount }: (typeof stages)[number], textTokens: number) =>
    restTokens + (removedCount > 0 ? textTokens : Math.min(textTokens, currentTokens));
  const reachesLow = (textTokens: number) => (stage: (typeof stages)[number]) =>
    sizeAt(stage, textTokens) <= marks.lowTokens;

  // First what the policy asks to fold. Then the summary shrinks, and only then does more go.
  const firstKept = keepLast === "fit" ? NEVER : firstOfLast(history, keepLast);
  const asked = stages.findIndex(
    keepLast === "fit" ? reachesLow(maxTokens) : ({ next }) => next.order >= firstKept,
  );
  const candidates = asked >= 0 ? stages.slice(asked) : stages;
  const enough =
    asked >= 0
      ? candidates.find(reachesLow(quarter))
      : candidates.slice(-1).find(reachesLow(quarter));
  const stage =
    enough ??
    candidates.find((each) => sizeAt(each, quarter) < marks.highTokens) ??
    candidates.at(-1);
  if (!stage || sizeAt(stage, SMALLEST_SUMMARY_TOKENS) > marks.windowTokens) return REMOVE_NOTHING;

  // Below a quarter only where that alone keeps the view within its budget.
  const least = Math.min(
    quarter,
    Math.max(marks.budgetTokens - stage.restTokens, SMALLEST_SUMMARY_TOKENS),
  );
  const allowed = Math.min(
    Math.max(Math.floor(marks.lowTokens - stage.restTokens), least),
    maxTokens,
  );
  const removed = removable.slice(0, stage.removedCount);
  const lowOutOfReach = !enough;
  if (removed.length === 0 && currentTokens <= allowed) return { removed, lowOutOfReach };

  const previous = current && joinText(current.entries.flatMap(({ message }) => message.parts));
  const folded = removed
    .toSorted((a, b) => a.order - b.order)
    .flatMap(({ entries }) => entries.filter(({ repair }) => !repair));
  return { removed, lowOutOfReach, summary: { previous, folded, maxTokens: allowed } };
}

/** The position of the first unit that holds one of the last `count` messages. */
function firstOfLast({ units }: History, count: number): number {
  let first = NEVER;
  for (let at = units.length - 1, unit; count > 0 && (unit = units[at]); at--) {
    if (unit.role === "system" || unit.isAbandoned) continue;
    // Past the first unit that has gone, whatever is still in the view is there by right.
    if (unit.until !== NEVER) break;
    count -= unit.entries.filter(({ repair }) => !repair).length;
    first = unit.order;
  }
  return first;
}
