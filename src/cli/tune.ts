import { existsSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, relative, sep } from "node:path";
import { withEdits } from "../policy/edits";
import { describeCandidate, priceOf, type Tuning } from "../analysis/tuning/candidates";
import { HeldOut, Sample, type TuningReport } from "../analysis/tuning/held-out";
import { tuning } from "../analysis/tuning/tune";
import { InputError } from "../base/error";
import { stringifyJson } from "../base/json";
import { formatCount, formatShare, plural, runLabel } from "../base/wording";
import { attempt, readText } from "../node/files";
import { beside } from "../node/read-tools";
import { patchJsonc } from "../policy/jsonc-patch";
import { parsePolicy, type PolicyFile } from "../policy/parse";
import { sectionFor } from "../policy/resolve";
import type { Policy } from "../policy/schema";
import { eachRun, policyOf, replayRun, type CommonOptions, type Run } from "./open";
import { BAD_INPUT, printJson, printLines, showProgress } from "./terminal";

interface TuneOptions extends CommonOptions {
  trials: number;
  out?: string;
}

const MOST_SHOWN = 6;

export function tuneCommand(paths: string[], options: TuneOptions): void {
  const { agent, trials, out } = options;
  const file = policyOf(options);
  if (out !== undefined) checkOut(out);
  const sample = new Sample<Run>();
  const unread = eachRun(paths, options, (run) => {
    replayRun(run, file, agent);
    sample.offer(run);
  });
  const chosen = sample.chosen();
  const sessions = chosen.map(({ session }) => session);
  let result: Tuning | undefined;
  for (result of chosen.length > 0 ? tuning(sessions, file, { agent, trials }) : [])
    showProgress(`Tried ${result.tried} policies`);
  showProgress("");
  if (!result) return void (process.exitCode = BAD_INPUT);

  const heldOut = new HeldOut(result, file, agent);
  const chosenOn = new Set(chosen.map(runLabel));
  function holdOut(run: Run): void {
    if (chosenOn.has(runLabel(run))) return;
    replayRun(run, file, agent);
    heldOut.add(run.session);
  }
  if (sample.isWhole) sample.kept.forEach(holdOut);
  else eachRun(paths, options, holdOut);

  const report = heldOut.report();
  const runs = chosen.map(({ file, run }) => ({ file, run }));
  if (options.json) printJson({ ...report, chosenOn: runs, unread });
  else printLines(describe(report, runs.length));
  if (out === undefined) return;
  if (!report.best) throw new InputError({ file: out }, "not written, since no policy passes");
  const text = textOf(report.best.policy, file, out);
  attempt({ file: out }, () => writeFileSync(out, text));
}

function describe({ baseline, best, front, tried, heldOutRuns }: TuningReport, chosen: number) {
  const sides = (title: string, side: "heldOut" | "inSample") => {
    const [before, after] = [baseline[side], best?.[side]];
    if (!before) return [];
    const share = after && priceOf(before) > 0 && priceOf(after) / priceOf(before);
    return [
      "",
      title,
      `  Now:  ${describeCandidate(before)}`,
      `  Best: ${after ? describeCandidate(after) : "none passes without losing more"}`,
      ...(share ? [`  That is ${formatShare(share)} of what it costs now.`] : []),
    ];
  };
  const stride = Math.ceil(front.length / MOST_SHOWN);
  const shown = front.filter((_, at) => (front.length - 1 - at) % stride === 0);
  return [
    `Tried ${formatCount(tried)} policies on ${plural(chosen, "run")}.`,
    ...sides(`On ${plural(heldOutRuns, "other run")}, held out from the search:`, "heldOut"),
    ...sides("In-sample, on what it was chosen on, which flatters it:", "inSample"),
    ...(heldOutRuns > 0 ? [] : ["Give several logs to see figures that are held out."]),
    "",
    `Other trades of cost against harm, ${heldOutRuns > 0 ? "as held out" : "in-sample"} (--json has them all, with their policies):`,
    ...shown.map(({ heldOut, inSample }) => `  ${describeCandidate(heldOut ?? inSample)}`),
    ...(best ? ["", "The best policy:", ...stringifyJson(best.policy, 2).split("\n")] : []),
  ];
}

/** Runs before the search, which takes a while. A mistyped `--out` must not overwrite a log. */
function checkOut(out: string): void {
  if (!existsSync(dirname(out))) throw new InputError({ file: dirname(out) }, "no such folder");
  try {
    if (existsSync(out)) parsePolicy(readText(out), out);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError({ file: out }, "--out replaces only a policy, and this is none");
  }
}

/** The text that was tuned, with its comments, and with its paths made relative to its new place. */
function textOf(policy: Policy, { file, text }: PolicyFile, out: string): string {
  const sections = [undefined, ...Object.keys(policy.agents ?? {})];
  const moves = sections.flatMap((name) => {
    const { sources } = (name === undefined ? policy : sectionFor(policy, name))?.tools ?? {};
    const value = sources?.map((source) =>
      isAbsolute(source)
        ? source
        : relative(dirname(out), beside(file, source)).replaceAll(sep, "/"),
    );
    const section = name === undefined ? [] : ["agents", name];
    return value ? [{ path: [...section, "tools", "sources"], value }] : [];
  });
  return patchJsonc(text, withEdits({ version: 1, extends: "bursty", ...policy }, moves));
}
