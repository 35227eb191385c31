import { describeCosts, describeLoggedTotal, describeTotal } from "../analysis/reports/costs";
import { describeFit, describeSummaries, digest } from "../analysis/reports/digest";
import { describeShortfall } from "../analysis/findings/shortfall";
import { formatCount, formatShare, plural } from "../base/wording";
import { isRecorded } from "../policy/strategies";
import { accuracyOf, costsOf, describeAssumptions, type Replay } from "../replay/replay";
import { describeSkipped, report } from "../analysis/reports/replay-json";
import { chart } from "./chart";
import { open, type CommonOptions } from "./open";
import { printJson, printLines } from "./terminal";

export function replayCommand(file: string, options: CommonOptions): void {
  const { session, agents } = open(file, options);
  const { transcript } = session;
  if (options.json) return printJson(report(transcript, agents));
  const { format, messages, cycles } = transcript;
  const skipped = describeSkipped(transcript);
  const total = describeTotal(agents.filter(({ kind }) => kind === "agent").map(costsOf));
  printLines([
    `${file}: ${format}, ${plural(messages.length, "message")}, ${plural(cycles.length, "cycle")}`,
    ...agents.flatMap(describeAgent),
    "",
    ...[total, describeLoggedTotal(transcript), skipped].filter((line) => line !== undefined),
    "A replay shows what would have been sent, not what the agent would then have done.",
  ]);
}

function describeAgent(replay: Replay): string[] {
  const { name, model, window } = replay;
  const figures = digest(replay);
  const firstOver = replay.outcomes.findIndex(({ overBudget }) => overBudget);
  const facts = [
    `Peak ${formatCount(figures.peakTokens)} tokens (${formatShare(figures.peakTokens / window.tokens)} of the window, ${accuracyOf(replay)}), ` +
      `${plural(figures.bursts, "burst")}, ${plural(figures.trimmedResults, "result")} trimmed.`,
    describeCosts(name, costsOf(replay), isRecorded(replay.asked)),
    describeSummaries(figures),
    figures.ownCompactions > 0 &&
      `The run made ${plural(figures.ownCompactions, "compaction")} of its own.`,
    describeFit(figures, window.tokens),
    firstOver >= 0 &&
      `${plural(figures.overBudgetCycles, "cycle")} over budget, first at cycle ${replay.agent.cycles[firstOver]?.number}. ` +
        describeShortfall(replay, firstOver),
    describeAssumptions(replay),
  ];
  return [
    "",
    `${name}: ${model ?? "no model named"}, window ${formatCount(window.tokens)}, ${replay.settings.strategy}`,
    ...facts.filter((fact) => typeof fact === "string").map((fact) => `  ${fact}`),
    ...chart(replay),
  ];
}
