import { Driver } from "../../replay/driver";
import type { Replay } from "../../replay/replay";
import { isBurst } from "../reports/digest";

/** Enough to show the saw-tooth. */
const BURSTS_WANTED = 3;
const SHRINK_FACTOR = 0.88;

/** A round window at which this policy bursts a few times and never overflows, if there is one. */
export function squeezeWindow(replay: Replay): number | undefined {
  const { reserve } = replay.settings;
  const windowFor = (budget: number) => (reserve < 1 ? budget / (1 - reserve) : budget + reserve);
  const peak = replay.outcomes.reduce((most, { tokens }) => Math.max(most, tokens), 0);
  let found: number | undefined;
  for (let budget = peak; budget >= 1; budget *= SHRINK_FACTOR) {
    const windowTokens = Number(windowFor(budget).toPrecision(2));
    const { outcomes } = new Driver({
      ...replay,
      callAt: (step) => ({ ...replay.callAt(step), windowTokens }),
    }).finish();
    if (outcomes.some(({ overBudget }) => overBudget)) break;
    const bursts = outcomes.filter(isBurst).length;
    if (bursts > 0) found = windowTokens;
    if (bursts >= BURSTS_WANTED) break;
  }
  return found;
}
