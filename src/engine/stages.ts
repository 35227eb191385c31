/** The order in which units may leave a view. Rolling and summarising both follow it. */
import type { History } from "./history";
import { totalSaved, type Change, type Unit } from "./lifetimes";

/** The view as the earlier rules would leave it. */
export interface Load {
  /** What it holds beyond the history and the summary: tool definitions and repairs. */
  readonly extraTokens: number;
  readonly changes: readonly Change[];
  /** What an opening message adds, should the assistant come to lead the view. */
  readonly openingTokens: number;
}

/** The view once its first `removedCount` removable units have gone. */
export interface Stage {
  readonly removedCount: number;
  /** Without any opening message or summary. */
  readonly tokens: number;
  /** The first unit left, system messages aside. */
  readonly leader: Unit;
  /** The unit that would be considered next. */
  readonly next: Unit;
}

/** What must stay, known without walking the view: one that overflows keeps growing. */
export function pinnedTokens(history: History, { changes, extraTokens }: Load): number {
  return (
    history.pinnedTokens +
    extraTokens -
    totalSaved(changes.filter(({ entry }) => entry.unit.pins > 0))
  );
}

/**
 * Visits ever smaller views until `isEnough` accepts one, and returns the units removed up to there.
 * The newest unit is pinned, so the last stage is the smallest view there can be.
 */
export function walkStages(
  history: History,
  { extraTokens, changes }: Load,
  isEnough: (stage: Stage, removed: readonly Unit[]) => boolean,
): Unit[] {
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

  let firstPinned: Unit | undefined;
  let followersLeft = 0;
  for (let next = history.first; next; next = next.after) {
    const leader = firstPinned ?? next.question ?? next;
    if (isEnough({ removedCount: removed.length, tokens, leader, next }, removed)) break;
    if (next.pins > 0) {
      firstPinned ??= next;
    } else if (next.followers > 0) {
      followersLeft = next.followers; // A question waits for the rest of its turn.
    } else {
      remove(next);
      if (next.question?.pins === 0 && --followersLeft === 0) remove(next.question);
    }
  }
  return removed;
}

/** A stage's size with an opening message if it needs one: a summary at `summaryOrder` may lead instead. */
export function openedTokens(
  { tokens, leader }: Stage,
  summaryOrder: number,
  { openingTokens }: Load,
): number {
  return tokens + (leader.role === "assistant" && leader.order < summaryOrder ? openingTokens : 0);
}
