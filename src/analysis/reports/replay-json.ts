/** The JSON that `replay --json` prints. Fields may be added, but none is renamed or removed. */
import { loggedTotal } from "./costs";
import { isBurst } from "./digest";
import { causeOfMiss, firstChanged, missName } from "../miss";
import { describeShortfall } from "../findings/shortfall";
import { excerpt, formatCount } from "../../base/wording";
import { UNCACHED } from "../../cache/simulate";
import { budgetOf } from "../../policy/resolve";
import type { Transcript } from "../../transcript/transcript";
import {
  accuracyAt,
  accuracyOf,
  costsOf,
  describeAssumptions,
  type Replay,
} from "../../replay/replay";

const MOST_KINDS_NAMED = 12;

export function report(transcript: Transcript, agents: readonly Replay[]) {
  const { format, problems, skipped, unfinishedLine, runs } = transcript;
  return {
    format,
    problems: problems.map(({ place, message }) => ({
      file: place.file,
      line: place.line,
      message,
    })),
    skipped: Object.fromEntries(skipped),
    unfinishedLine,
    loggedCost: loggedTotal(transcript),
    run: runs?.chosen,
    runs: runs?.titles,
    agents: agents.map(reportAgent),
  };
}

function reportAgent(replay: Replay) {
  const {
    name,
    kind,
    model,
    window,
    full,
    bill,
    cacheSetting,
    recordedCosts,
    agent,
    outcomes,
    settings,
  } = replay;
  return {
    name,
    replays: kind === "what-if" ? agent.name : undefined,
    model: model ?? null,
    window: window.tokens,
    budget: budgetOf(window.tokens, settings),
    accuracy: accuracyOf(replay),
    ...costsOf(replay),
    notice: describeAssumptions(replay),
    cycles: outcomes.map((outcome, step) => {
      const cycle = agent.cycles[step];
      const cache = bill.cache[step] ?? UNCACHED;
      const before = outcomes[step - 1];
      const sameAsBefore = (["overflow", "overBudget", "lowOutOfReach"] as const).every(
        (flag) => outcome[flag] === before?.[flag],
      );
      return {
        cycle: cycle?.number,
        pending: !cycle?.reply,
        tokens: outcome.tokens,
        fullTokens: full.outcomes[step]?.tokens,
        recordedTokens: cycle?.usage?.inputTokens ?? null,
        recordedCacheReadTokens: cycle?.usage?.cacheReadTokens ?? null,
        trimmed: outcome.trimmed,
        removed: outcome.removed,
        burst: isBurst(outcome),
        overBudget: outcome.overBudget,
        overflow: outcome.overflow,
        cacheReadTokens: cache.readTokens,
        cacheWriteTokens: cache.writeTokens,
        cost: bill.costs[step],
        fullCost: full.bill.costs[step],
        recordedCost: recordedCosts[step],
        accuracy: accuracyAt(replay, step),
        hiddenTokens: outcome.byCategory.hidden,
        unrecordedTokens: cacheSetting.unrecordedTokens[step] ?? 0,
        cacheMiss: cache.miss && {
          cause: missName(cache),
          message: firstChanged(cache),
          text: causeOfMiss(cache),
        },
        summary: outcome.summary && {
          origin: outcome.summary.origin,
          failure: outcome.summary.failure,
        },
        lowOutOfReach: outcome.lowOutOfReach,
        cause: sameAsBefore ? undefined : describeShortfall(replay, step),
      };
    }),
  };
}

/** The records that hold no message, by kind, or undefined if there were none. */
export function describeSkipped({ skipped }: Transcript): string | undefined {
  const kinds = [...skipped]
    .sort(([, a], [, b]) => b - a)
    .map(([kind, count]) => `${excerpt(kind, 60)} (${formatCount(count)})`);
  const more =
    kinds.length > MOST_KINDS_NAMED ? ` and ${kinds.length - MOST_KINDS_NAMED} more kinds` : "";
  return kinds.length > 0
    ? `Records that hold no message: ${kinds.slice(0, MOST_KINDS_NAMED).join(", ")}${more}.`
    : undefined;
}
