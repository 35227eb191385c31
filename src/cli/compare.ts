import { figuresOf, judgedIn, totalPair } from "../analysis/reports/comparison";
import { sideBySideMarkdown, sideBySideText, type RunPair } from "../analysis/reports/side-by-side";
import { readPolicy } from "../node/read-policy";
import type { PolicyFile } from "../policy/parse";
import { eachRun, policyOf, replayRun, type CommonOptions } from "./open";
import { BAD_INPUT, printJson, printLines } from "./terminal";

interface CompareOptions extends Omit<CommonOptions, "policy"> {
  base?: string;
  head: string;
  markdown?: boolean;
}

export function compareCommand(paths: string[], options: CompareOptions): void {
  const { agent } = options;
  const [base, head] = [policyOf({ policy: options.base }), readPolicy(options.head)];
  const runs: RunPair[] = [];
  const unread = eachRun(paths, options, (opened) => {
    const under = (policy: PolicyFile) =>
      figuresOf(judgedIn(replayRun(opened, policy, agent), agent));
    runs.push({ file: opened.file, run: opened.run, base: under(base), head: under(head) });
  });
  if (unread.length > 0) process.exitCode = BAD_INPUT;
  if (runs.length === 0) return;
  if (options.json) return printJson({ ...totalPair(runs), runs, unread });
  const write = options.markdown ? sideBySideMarkdown : sideBySideText;
  printLines(write({ names: { base: base.file, head: head.file }, runs, unread }));
}
