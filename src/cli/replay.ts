import { describeCosts, describeLoggedTotal, describeTotal } from "../analysis/costs";
import { describeFit, describeSummaries, digest } from "../analysis/digest";
import { describeShortfall } from "../analysis/shortfall";
import { formatCount, formatShare, plural } from "../base/wording";
import { accuracyOf, costsOf, windowNotice, type AgentRun } from "../session/agent-run";
import { describeSkipped, report } from "../session/report";
import { chart } from "./chart";
import { open, type CommonOptions } from "./open";
import { printJson, printLines } from "./terminal";

export function replayCommand(file: string, options: CommonOptions & { json?: boolean }): void {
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

function describeAgent(run: AgentRun): string[] {
  const { name, model, window, replay, full } = run;
  const figures = digest(replay, full.replay);
  const firstOver = replay.outcomes.findIndex(({ overBudget }) => overBudget);
  const facts = [
    `Peak ${formatCount(figures.peakTokens)} tokens (${formatShare(figures.peakTokens / window.tokens)} of the window, ${accuracyOf(run)}), ` +
      `${plural(figures.bursts, "burst")}, ${plural(figures.trimmedResults, "result")} trimmed.`,
    describeCosts(name, costsOf(run), run.settings.strategy === "recorded"),
    describeSummaries(figures),
    describeFit(figures, window.tokens),
    firstOver >= 0 &&
      `${plural(figures.overBudgetCycles, "cycle")} over budget, first at cycle ${replay.agent.cycles[firstOver]?.number}. ` +
        describeShortfall(replay, firstOver),
    windowNotice(run),
  ];
  return [
    "",
    `${name}: ${model ?? "no model named"}, window ${formatCount(window.tokens)}, ${replay.settings.strategy}`,
    ...facts.filter((fact) => typeof fact === "string").map((fact) => `  ${fact}`),
    ...chart(replay),
  ];
}
