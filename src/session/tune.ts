/** Searches for policies that cost less or lose less. It is seeded, so the same input gives the same result. */
import { BATCHES, DEPTHS, editsFor, knobsOf, turn, withEdits, type Knobs } from "../analysis/knobs";
import { priceOf, type Candidate, type Tuning } from "../analysis/tuning";
import { seeded } from "../base/random";
import { totalOf } from "../cache/bill";
import type { PolicyEdit } from "../policy/edits";
import type { PolicyFile } from "../policy/parse";
import { settingsFor } from "../policy/resolve";
import type { Policy } from "../policy/schema";
import { resultOf } from "../transcript/transcript";
import type { AgentRun } from "./agent-run";
import { brokenIn, lossesOf } from "./review";
import type { Session } from "./session";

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
  const runsUnder = (policy: Policy) =>
    sessions.map((session) =>
      session
        .run({ ...file, policy })
        .agents.filter(({ name, kind }) =>
          agent === undefined ? kind === "agent" : name === agent,
        ),
    );

  function judge(edits: PolicyEdit[]): Candidate {
    const policy = withEdits(file.policy, edits);
    const groups = runsUnder(policy);
    const runs = groups.flat();
    const sum = (each: (run: AgentRun) => number) =>
      runs.reduce((total, run) => total + each(run), 0);
    const fits = runs.every(({ replay }) => !replay.outcomes.some(({ overBudget }) => overBudget));
    return {
      policy,
      edits,
      cost: totalOf(runs.map(({ bill }) => bill.total)),
      tokensSent: sum(({ replay }) =>
        replay.outcomes.reduce((total, { tokens }) => total + tokens, 0),
      ),
      lostThenNeeded: sum((run) => lossesOf(run).length),
      passes: fits && groups.every((group) => brokenIn(group, policy).length === 0),
    };
  }

  const start = knobsOf(settingsFor(file.policy, agent));
  const baseline = judge([]);
  const tools = heaviestTools(runsUnder(file.policy).flat());
  // A low mark under what every request holds anyway could never be reached.
  const fixedShare = runsUnder(file.policy)
    .flat()
    .flatMap(({ replay }) => replay.outcomes)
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

function heaviestTools(runs: readonly AgentRun[]): string[] {
  const tokens = new Map<string, number>();
  for (const { message, wholeTokens } of runs.flatMap(({ replay }) => replay.history.sent)) {
    const tool = resultOf(message)?.tool;
    if (tool) tokens.set(tool, (tokens.get(tool) ?? 0) + wholeTokens);
  }
  return [...tokens]
    .sort((a, b) => b[1] - a[1])
    .slice(0, TOOLS_TUNED)
    .map(([tool]) => tool);
}
