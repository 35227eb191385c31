import { describeCandidate } from "../analysis/reports/costs";
import type { Candidate, Tuning } from "../analysis/tuning/candidates";
import { stringifyJson } from "../base/json";
import { plural } from "../base/wording";
import { tuning } from "../analysis/tuning/tune";
import { eachRun, policyOf, type CommonOptions, type Run } from "./open";
import { printJson, printLines } from "./terminal";

export function tuneCommand(
  files: string[],
  { json, trials, ...options }: CommonOptions & { json?: boolean; trials: number },
): void {
  const opened: Run[] = [];
  eachRun(files, options, (run) => opened.push(run));
  const [first] = opened;
  let result: Tuning | undefined;
  const showProgress = (text: string) =>
    process.stderr.isTTY && process.stderr.write(`\r\x1b[K${text}`);
  for (result of first
    ? tuning(
        opened.map(({ session }) => session),
        policyOf(options),
        { agent: options.agent, trials },
      )
    : []) {
    showProgress(`Tried ${result.tried} of ${trials} policies`);
  }
  showProgress("");
  if (!result) return;

  const { baseline, best, front, tried } = result;
  const entry = ({ policy, cost, lostThenNeeded, tokensSent, passes }: Candidate) => ({
    policy,
    cost,
    lostThenNeeded,
    tokensSent,
    passes,
  });
  if (json)
    return printJson({
      baseline: entry(baseline),
      best: best && entry(best),
      front: front.map(entry),
      tried,
    });
  printLines([
    `Tried ${tried} policies on ${plural(opened.length, "transcript")}. Lost-then-needed is a heuristic.`,
    `Now:  ${describeCandidate(baseline)}`,
    `Best: ${best ? describeCandidate(best) : "none passes without losing more"}`,
    "",
    "Those that no other beats on both counts (their policies are in --json):",
    ...front.map((candidate) => `  ${describeCandidate(candidate)}`),
    ...(best ? ["", "The best policy:", ...stringifyJson(best.policy, 2).split("\n")] : []),
  ]);
}
