/** The order in which units may leave a view. Rolling and summarising both follow it. */
import { addTo } from "../../base/collections";
import type { OpenHistory } from "../history";
import type { Plan } from "../plan";
import type { Unit } from "../steps";
import { isHeld } from "../ties";
import type { OpenUnit } from "../units";

/** The view once its first `removedCount` removable units have gone. */
export interface Remainder {
  readonly removedCount: number;
  /** Its size without any opening message or summary. */
  readonly tokens: number;
  /** The first unit left, system messages aside. */
  readonly leader: Unit;
  /** The unit that would be considered next. */
  readonly next: Unit;
}

/** What must stay. It is known without walking the view, since one that overflows keeps growing. */
export function pinnedTokens(
  history: Readonly<OpenHistory>,
  { changes, extraTokens }: Plan,
): number {
  let tokens = history.pinnedTokens + extraTokens;
  for (const { entry, savedTokens } of changes)
    if ((entry.unit as OpenUnit).pins > 0) tokens -= savedTokens;
  return tokens;
}

/**
 * Visits ever smaller views until `isEnough` accepts one, and returns the units removed up to there.
 * The newest unit is pinned, so the last that it visits is the smallest view there can be.
 */
export function removeUntil(
  history: Readonly<OpenHistory>,
  plan: Plan,
  isEnough: (remainder: Remainder, removed: readonly Unit[]) => boolean,
): OpenUnit[] {
  const savings = new Map<Unit, number>();
  for (const { entry, savedTokens } of plan.changes) addTo(savings, entry.unit, savedTokens);
  const removed: OpenUnit[] = [];
  let tokens = history.tokens + plan.extraTokens - plan.savedTokens;
  const remove = (unit: OpenUnit) => {
    removed.push(unit);
    tokens -= unit.tokens - (savings.get(unit) ?? 0);
  };

  let firstPinned: Unit | undefined;
  let followersLeft = 0;
  let stays = false;
  for (let next = history.first; next; next = next.after) {
    if (!next.before?.isTiedToNext) {
      const leader = firstPinned ?? next.question ?? next;
      if (isEnough({ removedCount: removed.length, tokens, leader, next }, removed)) break;
      stays = isHeld(next);
    }
    if (stays) {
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

/** Its size with an opening message if it needs one. A summary at `summaryOrder` may lead instead. */
export function openedTokens(
  { tokens, leader }: Remainder,
  summaryOrder: number,
  plan: Plan,
): number {
  return (
    tokens + (leader.role === "assistant" && leader.order < summaryOrder ? plan.openingTokens : 0)
  );
}
