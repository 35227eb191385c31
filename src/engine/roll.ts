/** Rule 4: the oldest units roll off in bursts. */
import type { History } from "./history";
import { totalSaved, type Change, type Unit } from "./lifetimes";

export interface Marks {
  readonly highTokens: number;
  readonly lowTokens: number;
  readonly windowTokens: number;
}

/** The view as the earlier rules would leave it. */
export interface Load {
  /** What it holds beyond the history: tool definitions and repairs. */
  readonly extraTokens: number;
  readonly changes: readonly Change[];
  /** What an opening message adds, should the assistant come to lead the view. */
  readonly openingTokens: number;
}

export interface Roll {
  readonly removed: readonly Unit[];
  /** Why the view is still above the low mark, if it is. */
  readonly shortfall?: "low-out-of-reach" | "overflow";
}

export function planRoll(history: History, load: Load, marks: Marks): Roll {
  const { extraTokens, changes, openingTokens } = load;
  // Checked first because a view that overflows keeps growing, and must not be walked each step.
  const pinnedSavings = totalSaved(changes.filter(({ entry }) => entry.unit.pins > 0));
  if (history.pinnedTokens - pinnedSavings + extraTokens > marks.windowTokens) {
    return { removed: [], shortfall: "overflow" };
  }

  const savings = new Map<Unit, number>();
  for (const { entry, savedTokens } of changes) {
    savings.set(entry.unit, (savings.get(entry.unit) ?? 0) + savedTokens);
  }
  const removed: Unit[] = [];
  let tokens = history.tokens + extraTokens - totalSaved(changes);
  const remove = (unit: Unit) => {
    removed.push(unit);
    tokens -= unit.tokens - (savings.get(unit) ?? 0);
  };

  let viewTokens = tokens;
  let enoughForHigh: number | undefined;
  let firstPinned: Unit | undefined;
  let followersLeft = 0;
  // The newest unit is pinned, so the last pass of this loop sees the smallest possible view.
  for (const unit of history.live) {
    const leader = firstPinned ?? unit.question ?? unit;
    viewTokens = tokens + (leader.role === "assistant" ? openingTokens : 0);
    if (viewTokens <= marks.lowTokens) return { removed };
    if (viewTokens < marks.highTokens) enoughForHigh ??= removed.length;

    if (unit.pins > 0) {
      firstPinned ??= unit;
    } else if (unit.followers > 0) {
      followersLeft = unit.followers; // A question waits for the rest of its turn.
    } else {
      remove(unit);
      if (unit.question?.pins === 0 && --followersLeft === 0) remove(unit.question);
    }
  }
  if (viewTokens > marks.windowTokens) return { removed: [], shortfall: "overflow" };
  return { removed: removed.slice(0, enoughForHigh), shortfall: "low-out-of-reach" };
}
