/** Rule 4: the oldest units roll off in bursts. */
import type { History } from "./history";
import { NEVER, type Unit } from "./lifetimes";
import { openedTokens, pinnedTokens, walkStages, type Load } from "./stages";

export interface Marks {
  readonly highTokens: number;
  readonly lowTokens: number;
  readonly budgetTokens: number;
  readonly windowTokens: number;
}

export interface Roll {
  readonly removed: readonly Unit[];
  readonly lowOutOfReach: boolean;
}

/** Also what an overflow does, since removing cannot mend that. */
export const REMOVE_NOTHING: Roll = { removed: [], lowOutOfReach: false };

export function planRoll(history: History, load: Load, marks: Marks): Roll {
  // A summary is there only if a live agent has changed its strategy. It then stays.
  const { tokens: summaryTokens = 0, order: summaryOrder = NEVER } = history.summary ?? {};
  let viewTokens = pinnedTokens(history, load) + summaryTokens;
  if (viewTokens > marks.windowTokens) return REMOVE_NOTHING;

  let enoughForHigh: number | undefined;
  const removed = walkStages(history, load, (stage) => {
    viewTokens = openedTokens(stage, summaryOrder, load) + summaryTokens;
    if (viewTokens < marks.highTokens) enoughForHigh ??= stage.removedCount;
    return viewTokens <= marks.lowTokens;
  });
  if (viewTokens <= marks.lowTokens) return { removed, lowOutOfReach: false };
  if (viewTokens > marks.windowTokens) return REMOVE_NOTHING;
  return { removed: removed.slice(0, enoughForHigh), lowOutOfReach: true };
}
