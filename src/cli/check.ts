import { compactionsOf, forgottenText } from "../analysis/findings/forgotten";
import { formatCost, formatCount, formatShare, plural } from "../base/wording";
import { comparisonOf } from "../analysis/reports/comparison";
import { lossesOf, review } from "../analysis/findings/review";
import { openEach, type CommonOptions } from "./open";
import { printJson, printLines } from "./terminal";

const FAILED = 1;

export function checkCommand(files: string[], options: CommonOptions & { json?: boolean }): void {
  const results = files.flatMap((file) =>
    Array.from(openEach(file, options), ({ agents, policy, run }) => {
      // A what-if is an experiment, so it is compared but cannot fail the check unless it is asked for.
      const judged = agents.filter(({ kind }) => kind === "agent" || options.agent !== undefined);
      return {
        title: run ? `${file}, run ${run}` : file,
        findings: review(judged, policy.policy).map((finding) => ({
          file,
          run,
          ...finding,
        })),
        agents: agents.map((agent) => ({
          file,
          run,
          ...comparisonOf(agent),
          losses: lossesOf(agent),
          compactions: compactionsOf(agent),
        })),
      };
    }),
  );
  const findings = results.flatMap((result) => result.findings);
  const errors = findings.filter(({ severity }) => severity === "error").length;
  if (errors > 0) process.exitCode = FAILED;
  if (options.json) return printJson({ findings, agents: results.flatMap(({ agents }) => agents) });

  const lines = results.flatMap(({ title, findings, agents }) => [
    title,
    ...agents.map(
      ({ name, peakTokens, tokensSent, cacheShare, cost, bursts, lostThenNeeded }) =>
        `  ${name}: peak ${formatCount(peakTokens)}, sent ${formatCount(tokensSent)}, ${cacheShare === null ? "" : `${formatShare(cacheShare)} cached, `}` +
        `simulated cost ${formatCost(cost)}, ${plural(bursts, "burst")}, ${lostThenNeeded} lost then needed`,
    ),
    ...findings.map(
      ({ severity, rule, agent, cycle, message, fix }) =>
        `  ${severity} ${rule} (${agent}, cycle ${cycle}): ${message}${fix ? ` Try: ${fix.label}.` : ""}`,
    ),
    // Of our own summaries, which may be one a cycle, only the last is spelled out.
    ...agents.flatMap(({ name, compactions }) =>
      compactions
        .filter(
          (each) =>
            (each.origin === "recorded" || each === compactions.at(-1)) && forgottenText(each),
        )
        .flatMap((each) => [
          "",
          `The summary for ${name} at cycle ${each.cycle} does not mention:`,
          ...forgottenText(each).split("\n"),
        ]),
    ),
    "",
  ]);
  printLines([...lines, errors > 0 ? `Failed, with ${plural(errors, "error")}.` : "Passed."]);
}
