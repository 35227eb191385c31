/** The second answer to a change of policy: costs, cache figures, digests and charts. */
import { describeFit, digest } from "../analysis/reports/digest";
import { firstChanged, missTemplate } from "../analysis/miss";
import { remember, rememberWeakly } from "../base/remember";
import type { Cost } from "../base/cost";
import { CATEGORIES } from "../engine/steps";
import type { Account, Books, Chart, Series } from "./protocol";
import {
  accuracyAt,
  costsOf,
  describeAssumptions,
  tokensSentIn,
  type Replay,
} from "../replay/replay";
import { columnOf } from "./columns";

/** Pauses after each replay that it has to price, so that a newer policy need not wait for the rest. */
export function* keepingBooks(
  replays: readonly Replay[],
  charted: readonly string[],
): Generator<unknown, Books> {
  for (const replay of replays) {
    yield replay.bill;
    yield replay.recorded.bill;
    yield replay.full.bill;
    yield accountOf(replay);
  }
  const charts: Chart[] = [];
  for (const replay of replays.filter(({ name }) => charted.includes(name)))
    yield charts.push(chartOf(replay));
  return { accounts: replays.map(accountOf), charts };
}

const accountOf = rememberWeakly((replay: Replay): Account => {
  const { name, window, agent, outcomes } = replay;
  const figures = digest(replay);
  return {
    name,
    costs: costsOf(replay),
    baseCost: replay.recorded.bill.total,
    tokensSent: tokensSentIn(replay),
    baseTokensSent: tokensSentIn(replay.recorded),
    cacheIsBestCase:
      !agent.cycles.some(({ usage }) => usage) &&
      outcomes.some(
        ({ call: { model } }) => model.cache.kind === "prefix" && !model.cache.lifetimeSeconds,
      ),
    digest: figures,
    fit: describeFit(figures, window.tokens),
    notice: describeAssumptions(replay),
  };
});

const chartOf = rememberWeakly((replay: Replay): Chart => ({
  ...columnOf(replay),
  ...accountOf(replay),
  series: seriesOf(replay),
}));

function seriesOf(replay: Replay): Series {
  const { outcomes, agent, full, bill, cacheSetting, recordedCosts } = replay;
  const missTemplates: string[] = [];
  const numberOf = remember((template: string) => missTemplates.push(template) - 1);
  const dollars = (costs: readonly Cost[]) =>
    fill(new Float64Array(costs.length), costs, (cost) => cost ?? NaN);
  const each = <T>(items: readonly T[], read: (item: T, step: number) => number) =>
    fill(new Int32Array(items.length), items, read);
  const bands = CATEGORIES.map((category) => [
    category,
    each(outcomes, ({ byCategory }) => byCategory[category]),
  ]);
  return {
    cycle: each(agent.cycles, ({ number }) => number),
    byCategory: Object.fromEntries(bands) as Series["byCategory"],
    tokens: each(outcomes, ({ tokens }) => tokens),
    fullTokens: each(full.outcomes, ({ tokens }) => tokens),
    windowTokens: each(outcomes, ({ call }) => call.windowTokens),
    trimmedNow: each(outcomes, ({ trimmedNow }) => trimmedNow),
    removedNow: each(outcomes, ({ removedNow }) => removedNow),
    isExact: each(outcomes, (_, step) => Number(accuracyAt(replay, step) === "exact")),
    recordedTokens: each(agent.cycles, ({ usage }) => usage?.inputTokens ?? 0),
    recordedCacheReadTokens: each(agent.cycles, ({ usage }) => usage?.cacheReadTokens ?? 0),
    unrecordedTokens: new Int32Array(cacheSetting.unrecordedTokens),
    cacheReadTokens: each(bill.cache, ({ readTokens }) => readTokens),
    missTemplates,
    miss: each(bill.cache, (use) => (use.miss ? numberOf(missTemplate(use) ?? "") : -1)),
    firstChanged: each(bill.cache, (use) => firstChanged(use) ?? 0),
    cost: dollars(bill.costs),
    fullCost: dollars(full.bill.costs),
    recordedCost: dollars(recordedCosts),
  };
}

function fill<T, Values extends Int32Array | Float64Array>(
  values: Values,
  items: readonly T[],
  read: (item: T, step: number) => number,
): Values {
  for (let step = 0; step < items.length; step++) values[step] = read(items[step] as T, step);
  return values;
}
