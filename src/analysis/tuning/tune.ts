/** Searches for policies that cost less or lose less. It is seeded, so the same input gives the same result. */
import { BATCHES, DEPTHS, editsFor, knobsOf, turn, withEdits, type Knobs } from "./knobs";
import { priceOf, type Candidate, type Tuning } from "./candidates";
import { seeded } from "../../base/random";
import { totalOf } from "../../base/cost";
import type { PolicyEdit } from "../../policy/edits";
import type { PolicyFile } from "../../policy/parse";
import { settingsFor } from "../../policy/resolve";
import type { Policy } from "../../policy/schema";
import { resultOf } from "../../transcript/transcript";
import { tokensSentIn, type Replay } from "../../replay/replay";
import { brokenIn, lossesOf } from "../findings/review";
import type { Session } from "../../replay/session";

export const DEFAULT_TRIALS = 1500;
/** Only this many tools, those with the most to trim, get a depth of their own. */
const TOOLS_TUNED = 6;

const beats = (a: Candidate, b: Candidate) =>
  priceOf(a) <= priceOf(b) && a.lostThenNeeded <= b.lostThenNeeded;

/** Yields the result so far after each trial, so that a caller can show progress and stop early. */
export function* tuning(
  sessions: readonly Session[],
  file: PolicyFile,
  { agent, trials = DEFAULT_TRIALS }: { agent?: string; trials?: number } = {},
): Generator<Tuning> {
  const replaysUnder = (policy: Policy) =>
    sessions.map((session) =>
      session
        .replay({ ...file, policy })
        .agents.filter(({ name, kind }) =>
          agent === undefined ? kind === "agent" : name === agent,
        ),
    );

  function judge(edits: PolicyEdit[]): Candidate {
    const policy = withEdits(file.policy, edits);
    const groups = replaysUnder(policy);
    const replays = groups.flat();
    const sum = (each: (replay: Replay) => number) =>
      replays.reduce((total, replay) => total + each(replay), 0);
    const fits = replays.every(({ outcomes }) => !outcomes.some(({ overBudget }) => overBudget));
    return {
      policy,
      edits,
      cost: totalOf(replays.map(({ bill }) => bill.total)),
      tokensSent: sum(tokensSentIn),
      lostThenNeeded: sum((replay) => lossesOf(replay).length),
      passes: fits && groups.every((group) => brokenIn(group, policy).length === 0),
    };
  }

  const start = knobsOf(settingsFor(file.policy, agent));
  const baseline = judge([]);
  const current = replaysUnder(file.policy).flat();
  const tools = heaviestTools(current);
  // A low mark under what every request holds anyway could never be reached.
  const fixedShare = current
    .flatMap(({ outcomes }) => outcomes)
    .reduce(
      (most, { byCategory, budgetTokens }) =>
        Math.max(most, (byCategory.hidden + byCategory.system) / budgetTokens),
      0,
    );
  const knobsBy = new Map([[baseline, start]]);
  let front = baseline.passes ? [baseline] : [];
  const best = () =>
    front.find(({ lostThenNeeded }) => lostThenNeeded <= baseline.lostThenNeeded) ?? null;

  // A coarse grid first. Then neighbours of the best, and of others on the front.
  const random = seeded(1);
  const coarse = (values: number[]) => values.filter((_, at) => at % 2 === 0);
  const grid = coarse(DEPTHS).flatMap((afterCycles) =>
    coarse(BATCHES).map((batch) => ({ ...start, afterCycles, batch })),
  );
  const neighbour = () => {
    const parent =
      (random.between(0, 2) > 0 && best()) || (front.length > 0 ? random.pick(front) : baseline);
    let knobs: Knobs = knobsBy.get(parent) ?? start;
    for (let turns = random.between(1, front.length > 0 ? 3 : 8); turns > 0; turns--)
      knobs = turn(knobs, tools, random);
    return knobs;
  };

  const seen = new Set<string>();
  for (let draws = 0; seen.size < trials && draws < trials * 20; draws++) {
    const knobs = grid[draws] ?? neighbour();
    if (knobs.low <= fixedShare && knobs.low < start.low) continue;
    const edits = editsFor(knobs, file.policy, agent);
    if (seen.size === seen.add(JSON.stringify(edits)).size) continue;
    const candidate = judge(edits);
    if (candidate.passes && !front.some((other) => beats(other, candidate))) {
      knobsBy.set(candidate, knobs);
      front = [...front.filter((other) => !beats(candidate, other)), candidate].sort(
        (a, b) => priceOf(a) - priceOf(b),
      );
    }
    yield { baseline, best: best(), front, tried: seen.size };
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
