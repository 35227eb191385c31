import { describeFit, digest } from "../analysis/reports/digest";
import { firstChanged, missTemplate } from "../analysis/miss";
import { remember, rememberWeakly } from "../base/remember";
import type { Cost } from "../base/cost";
import { CATEGORIES } from "../engine/steps";
import { isRecorded } from "../policy/strategies";
import type { Chart, Column, Series } from "./protocol";
import {
  accuracyAt,
  accuracyOf,
  costsOf,
  describeAssumptions,
  type Replay,
} from "../replay/replay";

/**
 * Sets what happened beside what a policy would do. A policy file leads, and needs the record only
 * where the run managed its own history. Without a file, the record leads.
 */
export function withRecords(agents: readonly Replay[], hasFile: boolean): Replay[] {
  return agents.flatMap((replay) => {
    const isWanted =
      replay.kind === "agent" && !isRecorded(replay.asked) && (!hasFile || replay.wasManaged);
    if (!isWanted) return [replay];
    return hasFile ? [replay, replay.recorded] : [replay.recorded, replay];
  });
}

export const columnOf = rememberWeakly((replay: Replay): Column => {
  const { name, kind, model, window, agent, outcomes } = replay;
  const figures = digest(replay);
  return {
    name,
    kind,
    agent: agent.name,
    model,
    window,
    settings: replay.settings,
    accuracy: accuracyOf(replay),
    costs: costsOf(replay),
    cacheIsBestCase:
      !agent.cycles.some(({ usage }) => usage) &&
      outcomes.some(
        ({
          call: {
            model: { cache },
          },
        }) => cache.kind === "prefix" && !cache.lifetimeSeconds,
      ),
    digest: figures,
    fit: describeFit(figures, window.tokens),
    notice: describeAssumptions(replay),
    callCount: outcomes.length,
    burstCycles: Int32Array.from(
      agent.cycles.filter((_, step) => outcomes[step]?.removedNow),
      ({ number }) => number,
    ),
  };
});

export const chartOf = (replay: Replay): Chart => ({
  ...columnOf(replay),
  series: seriesOf(replay),
});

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
