import { rememberWeakly } from "../../base/remember";
import { formatCount, formatShare, formatShort, plural } from "../../base/wording";
import type { Outcome } from "../../engine/steps";
import type { Replay } from "../../replay/replay";
import type { Message } from "../../transcript/transcript";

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
  /** Where the run would first overflow with no policy. */
  fullOverflowCycle?: number;
  /** How often the run compacted its own history. */
  ownCompactions: number;
}

export const isBurst = ({ removedNow }: Outcome) => removedNow > 0;

/** The first message of each of the run's own compactions, which may put in several. */
export const ownCompactionsIn = rememberWeakly((messages: readonly Message[]) =>
  messages.filter(({ compaction }, at) => compaction && !messages[at - 1]?.compaction),
);

export function digest({ agent, outcomes, messages, full }: Replay): Digest {
  const figures: Digest = {
    peakTokens: 0,
    fullPeakTokens: 0,
    bursts: 0,
    summaries: 0,
    extractiveSummaries: 0,
    failedSummaries: 0,
    trimmedResults: 0,
    overBudgetCycles: 0,
    ownCompactions: ownCompactionsIn(messages).length,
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
    if (fullTokens > outcome.call.windowTokens)
      figures.fullOverflowCycle ??= agent.cycles[step]?.number;
  });

  return figures;
}

/** What would happen with nothing trimmed or removed, in a sentence. */
export function describeFit(figures: Digest, windowTokens: number): string {
  const { fullOverflowCycle, fullPeakTokens } = figures;
  const overflow = fullOverflowCycle && `at cycle ${formatCount(fullOverflowCycle)}`;
  const peak = `${formatShort(fullPeakTokens)} of ${formatShort(windowTokens)} (${formatShare(fullPeakTokens / windowTokens)})`;
  return overflow
    ? `With nothing removed it overflows ${overflow}.`
    : `With nothing removed it fits, peaking at ${peak}.`;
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
