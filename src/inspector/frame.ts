import type { Finder } from "../analysis/finder";
import { describeShortfall } from "../analysis/findings/shortfall";
import type { Entry } from "../engine/steps";
import { departureUnder } from "../policy/strategies";
import type { Frame, FrameQuery, Gauge } from "./protocol";
import { accuracyAt } from "../replay/replay";
import { tokensUpTo } from "./indexes";
import { layOut } from "./layout";
import { markMatches } from "./matches";
import { fillRow } from "./rows";
import type { Lane, Stage } from "./stage";

/** The share of the rows asked for that lie before the call, when they follow it. */
const SHARE_BEFORE_NOW = 0.7;

/** All that one paint of the grid needs, so that a step takes one round trip. */
export function frameOf(
  stage: Stage,
  { unfolded, firstRow: wanted, rowsWanted }: FrameQuery,
  finder?: Finder,
): Frame {
  const { session, cycle, lanes } = stage;
  const sought =
    typeof wanted === "object"
      ? wanted.message
      : wanted === "change"
        ? firstChanged(lanes)
        : undefined;
  const { slots, nowRow, opened } = layOut(stage, unfolded, sought);
  const soughtRow = sought === undefined ? -1 : slots.indexOf(sought);
  const start =
    typeof wanted === "number"
      ? wanted
      : soughtRow >= 0
        ? soughtRow - Math.floor(rowsWanted / 2)
        : nowRow - Math.ceil(rowsWanted * SHARE_BEFORE_NOW);
  const firstRow = Math.max(Math.min(start, slots.length - rowsWanted), 0);
  const tokens = tokensUpTo(stage, cycle.messagesBefore);
  return {
    cycle: cycle.number,
    columns: lanes.map(({ name }) => name),
    agent: cycle.agent,
    pending: !cycle.reply,
    messagesSoFar: cycle.messagesBefore,
    soFar: tokens === undefined ? undefined : { tokens, accuracy: session.accuracy },
    gauges: lanes.map(gaugeOf),
    rowCount: slots.length,
    nowRow,
    sought: soughtRow >= 0 ? { row: soughtRow, opened } : undefined,
    firstRow,
    rows: slots.slice(firstRow, firstRow + rowsWanted).map((slot) => {
      const row = fillRow(slot, stage);
      return finder ? markMatches(row, slot, stage, finder) : row;
    }),
  };
}

/**
 * The first message that left a view in this very cycle, or else the first that was trimmed. A
 * compaction takes everything, so there it is the summary by the call that matters.
 */
function firstChanged(lanes: readonly Lane[]): number | undefined {
  const firstThat = (holds: (entry: Entry, step: number) => boolean) =>
    lanes
      .flatMap(
        ({ replay: { history }, step, isCalling }) =>
          (isCalling && history.sent.find((entry) => !entry.repair && holds(entry, step))) || [],
      )
      .at(0)?.index;
  return (
    firstThat(({ unit }, step) => unit.until === step && unit.removal?.fate !== "compacted") ??
    firstThat(({ changes }, step) =>
      changes.some((change) => change.step === step && change.kind.fate === "trimmed"),
    )
  );
}

/** What this step's trims took from the view. They are looked for from the newest message back. */
function trimmedTokensOf({ entryOf, step }: Lane, count: number, newest: number): number {
  let tokens = 0;
  for (let index = newest; index >= 0 && count > 0; index--)
    for (const change of entryOf(index)?.changes ?? [])
      if (change.step === step && change.kind.fate === "trimmed")
        [tokens, count] = [tokens + change.savedTokens, count - 1];
  return tokens;
}

function gaugeOf(lane: Lane): Gauge | null {
  const { replay, step } = lane;
  const outcome = replay.outcomes[step];
  const cycle = replay.agent.cycles[step];
  if (!outcome || !cycle) return null;
  const { tokens, byCategory, budgetTokens, trimmedNow, removedNow, removedTokens, overBudget } =
    outcome;
  const figures = {
    tokens,
    byCategory,
    budgetTokens,
    trimmedNow,
    removedNow,
    removedTokens,
    overBudget,
  };
  return {
    ...figures,
    step,
    trimmedTokens: trimmedTokensOf(lane, trimmedNow, cycle.messagesBefore),
    accuracy: accuracyAt(replay, step),
    departure: departureUnder(outcome.call.settings) ?? "rolled-off",
    summaryFailure: outcome.summary?.failure,
    requestTokens: outcome.call.requestTokens,
    cycle: cycle.number,
    windowTokens: outcome.call.windowTokens,
    shortfall: describeShortfall(replay, step),
  };
}
