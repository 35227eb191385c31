import { sumOf } from "../base/collections";
import { compactionsOf, forgottenText } from "../analysis/findings/forgotten";
import { harmOf } from "../analysis/findings/harm";
import { describeLoss } from "../analysis/findings/lost";
import { review } from "../analysis/findings/review";
import {
  comparisonOf,
  figuresOf,
  judgedIn,
  totalFigures,
  type Figures,
} from "../analysis/reports/comparison";
import { describeHarm } from "../analysis/tuning/candidates";
import { asString, dig, tryParseJson } from "../base/json";
import { formatCost, formatCount, formatShare, plural, runLabel } from "../base/wording";
import type { PolicyFile } from "../policy/parse";
import { sectionFor } from "../policy/resolve";
import type { Replay } from "../replay/replay";
import { isCall } from "../transcript/parts";
import type { Transcript } from "../transcript/transcript";
import { eachRun, policyOf, replayRun, type CommonOptions, type Run } from "./open";
import { BAD_INPUT, printJson, printLines } from "./terminal";

const FAILED = 1;

interface CheckOptions extends CommonOptions {
  /** CI logs are shared, so a transcript's text is printed only if this is set. */
  showText?: boolean;
}

type Checked = ReturnType<typeof checkRun>;

export function checkCommand(paths: string[], options: CheckOptions): void {
  const policy = policyOf(options);
  const runs: Figures[] = [];
  const kept: Checked[] = [];
  let errors = 0;
  const unread = eachRun(paths, options, (run) => {
    const checked = checkRun(run, policy, options);
    runs.push(checked.figures);
    errors += sumOf(checked.findings, ({ severity }) => Number(severity === "error"));
    // A copy, since a slice of a message would keep the whole of its text in memory.
    if (options.json) kept.push(structuredClone(checked));
    else printLines([runLabel(run), ...describeRun(checked), ""]);
  });
  if (unread.length + errors > 0) process.exitCode = unread.length > 0 ? BAD_INPUT : FAILED;
  if (runs.length === 0) return;

  const unpricedRuns = sumOf(runs, ({ cost }) => Number(cost === null));
  const total = { runs: runs.length, unpricedRuns, ...totalFigures(runs) };
  if (options.json) {
    const findings = kept.flatMap(({ findings }) => findings);
    return printJson({ findings, agents: kept.flatMap(({ agents }) => agents), total, unread });
  }
  const unpriced =
    unpricedRuns > 0 && total.cost !== null ? ` (${formatCount(unpricedRuns)} unpriced)` : "";
  const faults = [
    errors > 0 && plural(errors, "error"),
    unread.length > 0 && `${formatCount(unread.length)} that could not be read`,
  ].filter(Boolean);
  if (runs.length > 1)
    printLines([
      `Total of ${plural(runs.length, "run")}: sent ${formatCount(total.tokensSent)}, ` +
        `simulated cost ${formatCost(total.cost)}${unpriced}, ${describeHarm(total)}`,
    ]);
  printLines([faults.length > 0 ? `Failed, with ${faults.join(" and ")}.` : "Passed."]);
}

function checkRun(opened: Run, policy: PolicyFile, { agent, showText }: CheckOptions) {
  const { file, run, session } = opened;
  const replays = replayRun(opened, policy, agent);
  const judged = judgedIn(replays, agent);
  const unnamed = showText ? new Map<string, string>() : standInNames(session.transcript);
  const nameOf = (name: string) =>
    name === agent || sectionFor(policy.policy, name) ? name : (unnamed.get(name) ?? name);
  return {
    figures: figuresOf(judged),
    findings: review(judged, policy.policy).map((finding) => ({
      file,
      run,
      ...finding,
      agent: nameOf(finding.agent),
    })),
    agents: replays.map((replay) => ({
      file,
      run,
      ...comparisonOf(replay),
      name: nameOf(replay.name),
      ...detailsOf(replay, showText),
    })),
  };
}

function detailsOf(replay: Replay, showText = false) {
  return {
    losses: harmOf(replay).losses.map(({ what, ...loss }) => ({
      ...loss,
      ...(showText && { what }),
    })),
    compactions: compactionsOf(replay).map(({ cycle, origin, typed, files, identifiers }) => ({
      cycle,
      origin,
      forgotten: typed.length + files.length + identifiers.length,
      ...(showText && { typed, files, identifiers }),
    })),
  };
}

/** A sub-agent that is named by the description of its task is known by its place among the agents instead. */
function standInNames({ agents, messages }: Transcript): Map<string, string> {
  const calls = agents.length > 1 ? messages.flatMap(({ parts }) => parts.filter(isCall)) : [];
  const tasks = new Set(calls.map(({ args }) => asString(dig(tryParseJson(args), "description"))));
  const isTask = (name: string) => tasks.has(name) || tasks.has(name.replace(/ \d+$/, ""));
  return new Map(agents.map(({ name }, at) => [name, isTask(name) ? `agent ${at + 1}` : name]));
}

function describeRun({ agents, findings }: Checked): string[] {
  return [
    ...agents.map(
      ({ name, peakTokens, tokensSent, cacheShare, cost, bursts, ...harm }) =>
        `  ${name}: peak ${formatCount(peakTokens)}, sent ${formatCount(tokensSent)}, ${cacheShare === null ? "" : `${formatShare(cacheShare)} cached, `}` +
        `simulated cost ${formatCost(cost)}, ${plural(bursts, "burst")}, ${describeHarm({ ...harm, lost: harm.lostThenNeeded })}`,
    ),
    ...findings.map(
      ({ severity, rule, agent, cycle, message, fix }) =>
        `  ${severity} ${rule} (${agent}, cycle ${cycle}): ${message}${fix ? ` Try: ${fix.label}.` : ""}`,
    ),
    ...agents.flatMap(describeDetails),
  ];
}

function describeDetails({ name, losses, compactions }: Checked["agents"][number]): string[] {
  const lost = losses.flatMap(({ what, ...loss }) =>
    what === undefined
      ? []
      : `  At cycle ${loss.cycle}, ${name} ${describeLoss({ ...loss, what })}.`,
  );
  // Of our own summaries, which may be one a cycle, only the last is spelled out.
  const summaries = compactions
    .filter((each) => each.forgotten > 0)
    .filter((each) => each.origin === "recorded" || each === compactions.at(-1))
    .flatMap(({ cycle, forgotten, typed = [], files = [], identifiers = [] }) => {
      const lead = `The summary for ${name} at cycle ${cycle} does not mention`;
      const text = forgottenText({ typed, files, identifiers });
      return text
        ? ["", `${lead}:`, ...text.split("\n")]
        : `  ${lead} ${plural(forgotten, "thing")} that it replaced. --show-text lists them.`;
    });
  return [...lost, ...summaries];
}
