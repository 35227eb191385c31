/** Searches for policies that cost less or lose less. The same input gives the same result. */
import { addTo, sumOf } from "../../base/collections";
import { withEdits, type PolicyEdit } from "../../policy/edits";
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
  type Knobs,
} from "./knobs";
import { rankingFor, totalVerdict, verdictOn } from "./verdict";

export const DEFAULT_TRIALS = 300;
/** Only this many tools, those with the most to trim, get a depth of their own. */
const TOOLS_TUNED = 4;

const beats = (a: Candidate, b: Candidate) => priceOf(a) <= priceOf(b) && a.lost <= b.lost;

/** Yields the result so far after each trial, so that a caller can show progress and stop early. */
export function* tuning(
  sessions: readonly Session[],
  file: PolicyFile,
  { agent, trials = DEFAULT_TRIALS }: { agent?: string; trials?: number } = {},
): Generator<Tuning> {
  function judge(changes: PolicyEdit[], turns: number): Candidate {
    const policy = withEdits(file.policy, changes);
    const verdicts = sessions.map((session) => verdictOn(session, { ...file, policy }, agent));
    return { ...totalVerdict(verdicts), policy, changes, turns };
  }

  const settings = settingsFor(file.policy, agent);
  const baseline = judge([], 0);
  const current = sessions.flatMap((session) => judgedIn(session.replay(file).agents, agent));
  const tools = heaviestTools(current);
  const calls = sumOf(current, ({ outcomes }) => outcomes.length);
  const { mayBeBest, byScore } = rankingFor(baseline, settings, { runs: sessions.length, calls });

  const knobsBy = new Map<Candidate, Knobs>();
  let ranked = [baseline].filter(mayBeBest);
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
    const key = JSON.stringify(changes);
    if (seen.has(key)) continue;
    seen.add(key);
    const candidate = judge(changes, turnsIn(knobs));
    knobsBy.set(candidate, knobs);
    if (!candidate.passes && knobs === UNTURNED) queue.push(...deeperBursts(knobs));
    if (mayBeBest(candidate)) ranked = [...ranked, candidate].sort(byScore);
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
    if (tool) addTo(tokens, tool, wholeTokens);
  }
  return [...tokens]
    .sort((a, b) => b[1] - a[1])
    .slice(0, TOOLS_TUNED)
    .map(([tool]) => tool);
}
