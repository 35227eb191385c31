/** Answers the Contents tab. Tokens come at once, and costs and offers are worked out in slices. */
import { costingTopics, costsOfLines, type TopicCosts } from "../analysis/contents/costs";
import { linesAt } from "../analysis/contents/lines";
import { weighing, type Prospect } from "../analysis/contents/offers";
import { totalOf } from "../base/cost";
import { rememberWeakly } from "../base/remember";
import { stepAt } from "../engine/view";
import { accuracyAt, type Replay } from "../replay/replay";
import { describeLine } from "./contents-lines";
import type { Contents, ContentsQueries, ContentsQuery } from "./contents-protocol";
import { finish } from "./slices";

/** Costing that a step interrupts goes on later from where it was. */
const costingOf = rememberWeakly(
  (replay: Replay): { steps: Iterator<void, TopicCosts>; costs?: TopicCosts } => ({
    steps: costingTopics(replay),
  }),
);

/** `columns` gives the replays under the latest policy. */
export function answerContents(
  replayOf: (column: string) => Replay,
  columns: () => readonly Replay[],
): ContentsQueries {
  let latest: ContentsQuery | undefined;
  return {
    contents: (query) => contentsOf(replayOf(query.column), (latest = query)),

    appraisedContents(query, editable) {
      const asked = columns();
      latest = query;
      return finish(
        appraising(replayOf(query.column), replayOf(editable), query),
        () => latest === query && columns() === asked,
      );
    },
  };
}

function* appraising(replay: Replay, editable: Replay, query: ContentsQuery) {
  const costing = costingOf(replay);
  while (!costing.costs) yield (costing.costs = costing.steps.next().value ?? undefined);
  const step = stepAt(replay.agent, query.cycle);
  return contentsOf(replay, query, yield* weighing(linesAt(replay, step), editable, step));
}

function contentsOf(
  replay: Replay,
  { column, cycle, opened }: ContentsQuery,
  prospects: readonly Prospect[] = [],
): Contents {
  const step = stepAt(replay.agent, cycle);
  const lines = linesAt(replay, step);
  const known = costingOf(replay).costs;
  const costs = known ? costsOfLines(lines, known) : [];
  return {
    column,
    cycle: replay.agent.cycles[step]?.number,
    tokens: replay.outcomes[step]?.tokens ?? 0,
    accuracy: accuracyAt(replay, step),
    lines: lines.map((line, at) => ({
      ...describeLine(line, replay, step, line.topic.key === opened),
      cost: costs[at],
      whatIfTokens: prospects[at]?.tokens,
      offer: prospects[at]?.offer,
    })),
    costs: known && {
      total: totalOf(costs),
      rest: costs.at(-1) ?? null,
      isSimulated: known.isSimulated,
    },
  };
}
