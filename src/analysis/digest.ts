import { formatCount, formatShare, formatShort, plural } from "../base/wording";
import type { Outcome } from "../engine/context";
import type { Replay } from "../engine/replay";

/** One agent's whole run in a few figures. Cycles are numbered as in the transcript. */
export interface Digest {
  peakTokens: number;
  fullPeakTokens: number;
  bursts: number;
  /** Summaries made, those of them that no model wrote, and those where one was asked and failed. */
  summaries: number;
  extractiveSummaries: number;
  failedSummaries: number;
  trimmedResults: number;
  overBudgetCycles: number;
  overflowCycles: number;
  /** Where the run would first overflow with no policy. */
  fullOverflowCycle?: number;
  /** For a run that fits: where it would fill the window if it kept growing at its mean rate. */
  fillsAtCycle?: number;
}

export const isBurst = ({ removedNow }: Outcome) => removedNow > 0;

export function digest({ agent, outcomes }: Replay, full: Replay): Digest {
  const figures: Digest = {
    peakTokens: 0,
    fullPeakTokens: 0,
    bursts: 0,
    summaries: 0,
    extractiveSummaries: 0,
    failedSummaries: 0,
    trimmedResults: 0,
    overBudgetCycles: 0,
    overflowCycles: 0,
  };
  outcomes.forEach((outcome, step) => {
    const fullTokens = full.outcomes[step]?.tokens ?? 0;
    figures.peakTokens = Math.max(figures.peakTokens, outcome.tokens);
    figures.fullPeakTokens = Math.max(figures.fullPeakTokens, fullTokens);
    figures.bursts += Number(isBurst(outcome));
    figures.summaries += Number(outcome.summary !== undefined);
    figures.extractiveSummaries += Number(outcome.summary?.origin === "extractive");
    figures.failedSummaries += Number(outcome.summary?.failure !== undefined);
    figures.trimmedResults += outcome.trimmedNow;
    figures.overBudgetCycles += Number(outcome.overBudget);
    figures.overflowCycles += Number(outcome.overflow);
    if (fullTokens > outcome.call.windowTokens)
      figures.fullOverflowCycle ??= agent.cycles[step]?.number;
  });

  const firstTokens = full.outcomes[0]?.tokens ?? 0;
  const lastTokens = full.outcomes.at(-1)?.tokens ?? 0;
  const lastCycle = agent.cycles.at(-1)?.number ?? 0;
  const growth = (lastTokens - firstTokens) / (lastCycle - (agent.cycles[0]?.number ?? 0));
  if (figures.fullOverflowCycle === undefined && growth > 0) {
    const room = (outcomes.at(-1)?.call.windowTokens ?? 0) - lastTokens;
    figures.fillsAtCycle = lastCycle + Math.max(Math.ceil(room / growth), 1);
  }
  return figures;
}

/** What would happen with no policy at all, in a sentence. */
export function describeFit(figures: Digest, windowTokens: number): string {
  const { fullOverflowCycle, fullPeakTokens, fillsAtCycle } = figures;
  if (fullOverflowCycle !== undefined)
    return `With no policy it overflows at cycle ${formatCount(fullOverflowCycle)}.`;
  const peak = `${formatShort(fullPeakTokens)} of ${formatShort(windowTokens)} (${formatShare(fullPeakTokens / windowTokens)})`;
  const outlook = fillsAtCycle
    ? ` At this rate it would fill at about cycle ${formatCount(fillsAtCycle)}.`
    : "";
  return `This run fits as it is, peaking at ${peak}.${outlook}`;
}

/** Who wrote a run's summaries, if it has any. */
export function describeSummaries({
  summaries,
  extractiveSummaries,
  failedSummaries,
}: Digest): string | undefined {
  if (summaries === 0) return undefined;
  if (extractiveSummaries === 0) return "A model wrote the summaries.";
  const failures =
    failedSummaries > 0 ? ` The summariser failed at ${plural(failedSummaries, "cycle")}.` : "";
  const which =
    extractiveSummaries === summaries
      ? "The summaries"
      : `${extractiveSummaries} of ${summaries} summaries`;
  return `${which} are extractive, not model-written.${failures}`;
}
