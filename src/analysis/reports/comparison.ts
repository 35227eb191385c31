/** The figures by which policies are compared: for one agent, for a run, and over many runs. */
import { sumOf } from "../../base/collections";
import { totalOf, type Cost } from "../../base/cost";
import { costsOf, tokensSentIn, type Costs, type Replay } from "../../replay/replay";
import { harmOf, totalHarm } from "../findings/harm";
import { digest } from "./digest";

/** One column's figures. */
export interface Comparison extends Pick<Costs, "cost" | "cacheShare"> {
  name: string;
  peakTokens: number;
  tokensSent: number;
  bursts: number;
  lostThenNeeded: number;
  edits: number;
  blindEdits: number;
}

export function comparisonOf(replay: Replay): Comparison {
  const { peakTokens, bursts } = digest(replay);
  const { cost, cacheShare } = costsOf(replay);
  const { losses, edits, blindEdits } = harmOf(replay);
  return {
    name: replay.name,
    peakTokens,
    tokensSent: tokensSentIn(replay),
    cacheShare,
    cost,
    bursts,
    lostThenNeeded: losses.length,
    edits,
    blindEdits,
  };
}

/** All are simulated. */
export interface Figures {
  cost: Cost;
  tokensSent: number;
  /** Blind edits, and other replies that use a lost value. */
  lost: number;
  edits: number;
  blindEdits: number;
  overBudgetCycles: number;
}

/** A what-if is an experiment, so it counts only when it is asked for by name. */
export const judgedIn = (replays: readonly Replay[], agent: string | undefined) =>
  replays.filter(({ name, kind }) => (agent === undefined ? kind === "agent" : name === agent));

/** The agents of one run together. */
export function figuresOf(agents: readonly Replay[]): Figures {
  const { losses, edits, blindEdits } = totalHarm(agents);
  return {
    cost: totalOf(agents.map(({ bill }) => bill.total)),
    tokensSent: sumOf(agents, tokensSentIn),
    lost: losses.length,
    edits,
    blindEdits,
    overBudgetCycles: sumOf(agents, ({ outcomes }) =>
      sumOf(outcomes, ({ overBudget }) => Number(overBudget)),
    ),
  };
}

/** The cost is that of the runs that have a price, so that one unknown model does not hide a month's. */
export function totalFigures(runs: readonly Figures[]): Figures {
  const sum = (key: keyof Figures) => sumOf(runs, (run) => run[key] ?? 0);
  return {
    cost: runs.some(({ cost }) => cost !== null) ? sum("cost") : null,
    tokensSent: sum("tokensSent"),
    lost: sum("lost"),
    edits: sum("edits"),
    blindEdits: sum("blindEdits"),
    overBudgetCycles: sum("overBudgetCycles"),
  };
}

/** One run under two policies. */
export interface Pair {
  base: Figures;
  head: Figures;
}

/** A run that lacks a price on either side is left out of both costs, so that they stay comparable. */
export function totalPair(runs: readonly Pair[]): Pair & { unpricedRuns: number } {
  const isPriced = ({ base, head }: Pair) => base.cost !== null && head.cost !== null;
  const unpricedRuns = sumOf(runs, (run) => Number(!isPriced(run)));
  const total = (side: keyof Pair) =>
    totalFigures(
      runs.map((run) =>
        isPriced(run) || unpricedRuns === runs.length ? run[side] : { ...run[side], cost: null },
      ),
    );
  return { base: total("base"), head: total("head"), unpricedRuns };
}
