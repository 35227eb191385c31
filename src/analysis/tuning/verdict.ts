/** Which policies are fit to be recommended, and in what order. */
import type { PolicyFile } from "../../policy/parse";
import type { Settings } from "../../policy/presets";
import { isManaged, keepsFirstTyped } from "../../policy/strategies";
import type { Replay } from "../../replay/replay";
import type { Session } from "../../replay/session";
import { brokenIn } from "../findings/expectations";
import { figuresOf, judgedIn, totalFigures } from "../reports/comparison";
import { priceOf, type Candidate, type Verdict } from "./candidates";

/** Unless `expect` sets a limit of its own. */
const MOST_BLIND_SHARE = 0.05;
/** Each changed setting must save this share of the cost, and each loss counts as so many calls. */
const TURN_SHARE = 0.02;
const LOSS_CALLS = 3;
/** Having no policy counts as so many changes, since a few short runs say little of the long ones to come. */
const IDLE_TURNS = 2;

export function verdictOn(session: Session, file: PolicyFile, agent: string | undefined): Verdict {
  const agents = judgedIn(session.replay(file).agents, agent);
  const figures = figuresOf(agents);
  // The search limits blind edits over all runs together, where one run's only edit counts for little.
  const broken = brokenIn(agents, file.policy).filter(({ rule }) => rule !== "blind-edits");
  const passes = figures.overBudgetCycles === 0 && agents.every(isSound) && broken.length === 0;
  return { ...figures, passes };
}

export const totalVerdict = (runs: readonly Verdict[]): Verdict => ({
  ...totalFigures(runs),
  passes: runs.every(({ passes }) => passes),
});

/**
 * Of the strategies that make room, only First & Recent is sure to keep the task. A summary would also be priced
 * with the extractive summariser, which is free and keeps just the values that losses are judged by.
 */
function isSound({ asked, history }: Replay): boolean {
  if (!isManaged(asked)) return true;
  if (!keepsFirstTyped(asked)) return false;
  const bursts = new Set<number>();
  for (const { removal, until } of history.units)
    if (removal?.fate === "rolled-off") bursts.add(until);
  return ![...bursts].some((step) => bursts.has(step + 1));
}

/**
 * The order is not by cost alone, since the cheapest on a few runs is mostly the luckiest.
 * `settings` are the baseline's, and `calls` those of all the runs.
 */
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
