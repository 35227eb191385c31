/** Searches for policies that cost less or lose less. The same input gives the same result. */
import type { PolicyEdit } from "../../policy/edits";
import type { PolicyFile } from "../../policy/parse";
import { settingsFor } from "../../policy/resolve";
import { isManaged } from "../../policy/strategies";
import type { Replay } from "../../replay/replay";
import type { Session } from "../../replay/session";
import { resultOf } from "../../transcript/transcript";
import { judgedIn } from "../reports/comparison";
import { priceOf, type Candidate, type Tuning } from "./candidates";
import {
  deeperBursts,
  editsFor,
  knobsOf,
  neighboursOf,
  turnsIn,
  UNTURNED,
  withEdits,
  type Knobs,
} from "./knobs";
import { totalVerdict, verdictOn } from "./verdict";

export const DEFAULT_TRIALS = 300;
/** Only this many tools, those with the most to trim, get a depth of their own. */
const TOOLS_TUNED = 4;

/** A recommended policy leaves at most this share of edits blind, unless `expect` says otherwise. */
const MOST_BLIND_SHARE = 0.05;
/**
 * The cheapest policy on a few runs is mostly the luckiest. So each changed setting must save this
 * share of the cost, and each loss counts as the cost of this many calls.
 */
const TURN_SHARE = 0.02;
const LOSS_CALLS = 3;

/** Having no policy counts as so many changes, since a few short runs say little of the long ones to come. */
const IDLE_TURNS = 2;

const beats = (a: Candidate, b: Candidate) => priceOf(a) <= priceOf(b) && a.lost <= b.lost;

/** Yields the result so far after each trial, so that a caller can show progress and stop early. */
export function* tuning(
  sessions: readonly Session[],
  file: PolicyFile,
  { agent, trials = DEFAULT_TRIALS }: { agent?: string; trials?: number } = {},
): Generator<Tuning> {
  function judge(changes: PolicyEdit[]): Candidate {
    const policy = withEdits(file.policy, changes);
    const verdicts = sessions.map((session) => verdictOn(session, { ...file, policy }, agent));
    return { ...totalVerdict(verdicts), policy, changes };
  }

  const settings = settingsFor(file.policy, agent);
  const baseline = judge([]);
  const current = sessions.flatMap((session) => judgedIn(session.replay(file).agents, agent));
  const tools = heaviestTools(current);
  const calls = current.reduce((sum, { outcomes }) => sum + outcomes.length, 0);

  const knobsBy = new Map<Candidate, Knobs>();
  const turnsOf = (candidate: Candidate) =>
    candidate === baseline && !isManaged(settings)
      ? IDLE_TURNS
      : turnsIn(knobsBy.get(candidate) ?? UNTURNED);
  const scoreOf = (candidate: Candidate) =>
    priceOf(candidate) *
    (1 + TURN_SHARE * turnsOf(candidate) + (LOSS_CALLS * candidate.lost) / calls);
  const byScore = (a: Candidate, b: Candidate) => scoreOf(a) - scoreOf(b);
  // The recorded run loses nothing by definition, so only a policy's losses are a limit.
  const mostLost = isManaged(settings) ? baseline.lost : Infinity;
  const mostBlind = settings.expect.maxBlindShare ?? MOST_BLIND_SHARE;
  const mayBeBest = ({ passes, lost, edits, blindEdits }: Candidate) =>
    passes && lost <= mostLost && blindEdits <= mostBlind * edits;

  let ranked = [baseline].filter(mayBeBest);
  const mostPrice = ranked.length > 0 ? priceOf(baseline) : Infinity;
  let front = [baseline].filter(({ passes }) => passes);
  const queue = isManaged(settings) ? [UNTURNED, knobsOf(settings)] : [UNTURNED];
  const seen = new Set<string>();
  const explored = new Set([baseline]);

  while (seen.size < trials) {
    const knobs = queue.shift();
    if (!knobs) {
      // The neighbours of the best come first. While nothing passes, any candidate may lead to one that does.
      const parents =
        front.length > 1
          ? [...ranked.slice(0, 2), ...front.toSorted(byScore)]
          : [...knobsBy.keys()];
      const parent = parents.find((candidate) => !explored.has(candidate));
      if (!parent) return;
      explored.add(parent);
      queue.push(...neighboursOf(knobsBy.get(parent) ?? UNTURNED, tools));
      continue;
    }
    const changes = editsFor(knobs, file.policy, agent);
    if (seen.size === seen.add(JSON.stringify(changes)).size) continue;
    const candidate = judge(changes);
    knobsBy.set(candidate, knobs);
    if (!candidate.passes && knobs === UNTURNED) queue.push(...deeperBursts(knobs));
    if (mayBeBest(candidate) && priceOf(candidate) <= mostPrice)
      ranked = [...ranked, candidate].sort(byScore);
    if (candidate.passes && !front.some((other) => beats(other, candidate))) {
      front = [...front.filter((other) => !beats(candidate, other)), candidate].sort(
        (a, b) => priceOf(a) - priceOf(b),
      );
    }
    yield { baseline, ranked, front, tried: seen.size };
  }
}

function heaviestTools(replays: readonly Replay[]): string[] {
  const tokens = new Map<string, number>();
  for (const { message, wholeTokens } of replays.flatMap(({ history }) => history.sent)) {
    const tool = resultOf(message)?.tool;
    if (tool) tokens.set(tool, (tokens.get(tool) ?? 0) + wholeTokens);
  }
  return [...tokens]
    .sort((a, b) => b[1] - a[1])
    .slice(0, TOOLS_TUNED)
    .map(([tool]) => tool);
}
