import { replay, type Replay } from "../engine/replay";
import { isBurst } from "./digest";

/** Enough to show the saw-tooth. */
const BURSTS_WANTED = 3;
const SHRINK_FACTOR = 0.88;

/** A round window at which this policy bursts a few times and never overflows, if there is one. */
export function squeezeWindow(run: Replay): number | undefined {
  const { reserve } = run.settings;
  const windowFor = (budget: number) => (reserve < 1 ? budget / (1 - reserve) : budget + reserve);
  const peak = run.outcomes.reduce((most, { tokens }) => Math.max(most, tokens), 0);
  let found: number | undefined;
  for (let budget = peak; budget >= 1; budget *= SHRINK_FACTOR) {
    const windowTokens = Number(windowFor(budget).toPrecision(2));
    const { outcomes } = replay({
      ...run,
      callAt: (cycle, step) => ({ ...run.callAt(cycle, step), windowTokens }),
    });
    if (outcomes.some(({ overBudget }) => overBudget)) break;
    const bursts = outcomes.filter(isBurst).length;
    if (bursts > 0) found = windowTokens;
    if (bursts >= BURSTS_WANTED) break;
  }
  return found;
}
