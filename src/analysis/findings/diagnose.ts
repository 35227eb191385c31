/** What is wrong with one agent's run. Each kind of fault is one finding, however often it repeats. */
import { formatCost, formatCount, formatShare, plural } from "../../base/wording";
import type { Outcome } from "../../engine/steps";
import type { Replay } from "../../replay/replay";
import { tokensAt } from "../../engine/view";
import type { Settings } from "../../policy/presets";
import { markOf } from "../../policy/resolve";
import { SMALLEST_CAP_TOKENS } from "../../policy/cap";
import { departureUnder, isManaged, keepsFirstTyped } from "../../policy/strategies";
import { resultOf } from "../../transcript/transcript";
import { isBurst } from "../reports/digest";
import { fixBy, type Observation } from "./finding";
import { missName } from "../miss";
import { describeShortfall } from "./shortfall";

/** A result of more than this share of the budget crowds out the rest. */
const DOMINANT_SHARE = 0.2;
/** A difference in cost below this share is not worth a finding. */
const NOTABLE_COST = 0.02;
const TRIED_BATCHES = [5, 10, 20];

/** Fixes are tried by replaying them. `undefined` is yielded between replays, so that a caller may pause. */
type Diagnosis = Generator<Observation | undefined>;

export function* diagnose(replay: Replay): Diagnosis {
  yield* sizeFaults(replay);
  yield* lostTask(replay);
  yield* burstRuns(replay);
  yield* costlyTrimming(replay);
  yield* dominantResult(replay);
}

const stepsWhere = ({ outcomes }: Replay, holds: (outcome: Outcome, step: number) => boolean) =>
  outcomes.flatMap((outcome, step) => (holds(outcome, step) ? [step] : []));
const suggestedCap = (budgetTokens: number) =>
  Math.max(Math.floor(budgetTokens / 10), SMALLEST_CAP_TOKENS);
const times = (steps: readonly number[]) =>
  steps.length > 1 ? ` This holds at ${plural(steps.length, "cycle")}.` : "";

function* sizeFaults(replay: Replay): Diagnosis {
  const faults: [string, Observation["severity"], (outcome: Outcome) => boolean][] = [
    ["overflow", "error", ({ overflow }) => overflow],
    ["over-budget", "error", ({ overBudget, overflow }) => overBudget && !overflow],
    [
      "low-out-of-reach",
      "warning",
      ({ lowOutOfReach, overBudget }) => lowOutOfReach && !overBudget,
    ],
  ];
  for (const [rule, severity, holds] of faults) {
    const steps = stepsWhere(replay, holds);
    const [step] = steps;
    if (step === undefined) continue;
    const cap = suggestedCap(replay.outcomes[step]?.budgetTokens ?? 0);
    const remedies: [string, keyof Settings, unknown][] = [
      ["Use First & Recent", "strategy", "first-and-recent"],
      [`Cap results at ${formatCount(cap)}`, "maxResultTokens", cap],
      ["Drop the protection rules", "protect", []],
    ];
    let fix;
    for (const [label, key, value] of remedies) {
      const { outcomes } = replay.under({ ...replay.asked, [key]: value });
      if (!outcomes.some((outcome) => holds(outcome) || outcome.overBudget)) {
        fix = fixBy(label, [key], value);
        break;
      }
      yield;
    }
    const message = `${describeShortfall(replay, step)}${times(steps)}`;
    yield { rule, severity, step, message, fix };
  }
}

function* lostTask({ history, asked }: Replay): Generator<Observation> {
  const { unit, source } = history.sent.find((entry) => entry.source?.typed && !entry.repair) ?? {};
  if (!unit || !source || unit.removal?.fate !== "rolled-off") return;
  const fix =
    isManaged(asked) && !keepsFirstTyped(asked)
      ? fixBy("Use First & Recent", ["strategy"], "first-and-recent")
      : undefined;
  yield {
    rule: "task-left",
    severity: "warning",
    step: unit.until,
    message: `The first typed message (message ${source.index + 1}) left the view.`,
    fix,
  };
}

function* burstRuns(replay: Replay): Generator<Observation> {
  const { summary, rolling } = replay.settings;
  const steps = stepsWhere(
    replay,
    (outcome, step) => isBurst(outcome) && (replay.outcomes[step - 1]?.removedNow ?? 0) > 0,
  );
  const [step] = steps;
  const isMeant =
    departureUnder(replay.settings) === "summarised" && summary.when === "every-cycle";
  if (step === undefined || isMeant) return;
  const budgetTokens = replay.outcomes[step]?.budgetTokens ?? 1;
  const share = markOf(rolling.low, budgetTokens) / budgetTokens;
  const low = Math.max(Math.round(share * 100 - 25) / 100, 0.1);
  const message = `One burst follows another at once, and each breaks the prompt cache.${times(steps)}`;
  const fix =
    isManaged(replay.asked) && low < share
      ? fixBy(`Roll back to ${formatShare(low)}`, ["rolling", "low"], low)
      : undefined;
  yield { rule: "back-to-back-bursts", severity: "warning", step, message, fix, path: ["rolling"] };
}

function* costlyTrimming(replay: Replay): Diagnosis {
  const { bill, asked } = replay;
  const { trim } = asked;
  const misses = bill.cache.flatMap((use, step) =>
    missName(use) === "trim" || missName(use) === "arguments" ? [step] : [],
  );
  const [step] = misses;
  if (!trim || step === undefined || bill.total === null) return;
  const faults = ({ outcomes }: Replay) => outcomes.filter(({ overBudget }) => overBudget).length;
  const costOf = (trim: Settings["trim"]) => {
    const other = replay.under({ ...asked, trim });
    return faults(other) > faults(replay) ? Infinity : (other.bill.total ?? Infinity);
  };
  const untrimmed = costOf(false);
  if (untrimmed >= bill.total * (1 - NOTABLE_COST)) return;
  let leastCost = untrimmed;
  let fix = fixBy(`Stop trimming: ${formatCost(untrimmed)}`, ["trim"], false);
  for (const batch of trim.when === "due" ? TRIED_BATCHES : []) {
    yield;
    const cost = costOf({ ...trim, batch });
    if (cost >= leastCost) continue;
    leastCost = cost;
    fix = fixBy(`Batch by ${batch}: ${formatCost(cost)}`, ["trim", "batch"], batch);
  }
  const message = `Trimming breaks the cache ${plural(misses.length, "time")}, and costs more than it saves, as simulated: ${formatCost(bill.total)} against ${formatCost(untrimmed)} without it.`;
  yield {
    rule: "trim-costs-more",
    severity: "warning",
    step,
    message,
    fix,
    path: ["trim"],
    waste: bill.total - untrimmed,
  };
}

function* dominantResult({ history, outcomes, asked }: Replay): Generator<Observation> {
  const large = history.sent
    .filter(({ message }) => resultOf(message))
    .map((entry) => ({
      entry,
      tokens: tokensAt(entry, entry.unit.from),
      budget: outcomes[entry.unit.from]?.budgetTokens ?? Infinity,
    }))
    .filter(({ tokens, budget }) => tokens > DOMINANT_SHARE * budget)
    .sort((a, b) => b.tokens - a.tokens);
  if (!large[0]) return;
  const { entry, tokens, budget } = large[0];
  const others =
    large.length > 1
      ? ` It is the largest of ${plural(large.length, "result")} over ${formatShare(DOMINANT_SHARE)}.`
      : "";
  const message = `One ${resultOf(entry.message)?.tool ?? "tool"} result (message ${(entry.source?.index ?? 0) + 1}) takes ${formatShare(tokens / budget)} of the budget.${others}`;
  const cap = suggestedCap(budget);
  const canCap = isManaged(asked) && entry.protectedUntil <= entry.unit.from;
  yield {
    rule: "dominant-result",
    severity: "warning",
    step: entry.unit.from,
    message,
    fix: canCap ? fixBy(`Cap results at ${formatCount(cap)}`, ["maxResultTokens"], cap) : undefined,
  };
}
