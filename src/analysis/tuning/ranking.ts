/** Which candidates may be recommended, and in what order. The cheapest on a few runs is mostly the luckiest. */
import type { Settings } from "../../policy/presets";
import { isManaged } from "../../policy/strategies";
import { priceOf, type Candidate } from "./candidates";

/** Unless `expect` sets a limit of its own. */
const MOST_BLIND_SHARE = 0.05;
/** Each changed setting must save this share of the cost, and each loss counts as so many calls. */
const TURN_SHARE = 0.02;
const LOSS_CALLS = 3;
/** Having no policy counts as so many changes, since a few short runs say little of the long ones to come. */
const IDLE_TURNS = 2;

/** `settings` are the baseline's, and `calls` those of all the runs. */
export function rankingFor(
  baseline: Candidate,
  settings: Settings,
  { runs, calls }: { runs: number; calls: number },
) {
  const isIdle = !isManaged(settings);
  const scoreOf = (candidate: Candidate) => {
    const turns = candidate === baseline && isIdle ? IDLE_TURNS : candidate.turns;
    return priceOf(candidate) * (1 + TURN_SHARE * turns + (LOSS_CALLS * candidate.lost) / calls);
  };

  function isHarmless({ passes, lost, edits, blindEdits, turns, changes }: Candidate): boolean {
    const limit = (settings.expect.maxBlindShare ?? MOST_BLIND_SHARE) * edits;
    // The preset was not fitted to these runs, so one unlucky run among them must not overturn it.
    const isPreset = turns === 0 && changes.length > 0;
    const chance = isPreset && runs > 1 ? 2 * Math.sqrt(limit) : 0;
    // The recorded run loses nothing by definition, so only a policy's losses are a limit.
    return passes && blindEdits <= limit + chance && (isIdle || lost <= baseline.lost);
  }

  const mostPrice = isHarmless(baseline) ? priceOf(baseline) : Infinity;
  return {
    mayBeBest: (candidate: Candidate) => isHarmless(candidate) && priceOf(candidate) <= mostPrice,
    byScore: (a: Candidate, b: Candidate) => scoreOf(a) - scoreOf(b),
  };
}
