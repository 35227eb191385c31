import { describeFit, digest } from "../analysis/digest";
import { firstChanged, MISS_CAUSES } from "../analysis/miss";
import { rememberWeakly } from "../base/remember";
import type { Cost } from "../cache/bill";
import type { Outcome } from "../engine/context";
import { CATEGORIES } from "../engine/lifetimes";
import type { Column, Series } from "../protocol";
import { accuracyAt, accuracyOf, costsOf, windowNotice, type AgentRun } from "../session/agent-run";

export const columnOf = rememberWeakly((run: AgentRun): Column => {
  const { name, kind, model, window, replay, full } = run;
  const figures = digest(replay, full.replay);
  return {
    name,
    kind,
    agent: replay.agent.name,
    model,
    window,
    settings: replay.settings,
    accuracy: accuracyOf(run),
    costs: costsOf(run),
    cacheIsBestCase: run.cacheSetting.models.some(
      ({ cache }) => cache.kind === "prefix" && !cache.lifetimeSeconds,
    ),
    digest: figures,
    fit: describeFit(figures, window.tokens),
    notice: windowNotice(run),
    series: seriesOf(run),
  };
});

function seriesOf(run: AgentRun): Series {
  const { replay, full, bill, cacheSetting, recordedCosts } = run;
  const dollars = (costs: readonly Cost[]) => new Float64Array(costs.map((cost) => cost ?? NaN));
  const each = (read: (outcome: Outcome) => number) => new Int32Array(replay.outcomes.map(read));
  const bands = CATEGORIES.map((category) => [
    category,
    each(({ byCategory }) => byCategory[category]),
  ]);
  return {
    cycle: new Int32Array(replay.agent.cycles.map(({ number }) => number)),
    byCategory: Object.fromEntries(bands) as Series["byCategory"],
    tokens: each(({ tokens }) => tokens),
    fullTokens: new Int32Array(full.replay.outcomes.map(({ tokens }) => tokens)),
    windowTokens: each(({ call }) => call.windowTokens),
    trimmedNow: each(({ trimmedNow }) => trimmedNow),
    removedNow: each(({ removedNow }) => removedNow),
    isExact: new Int32Array(
      replay.outcomes.map((_, step) => Number(accuracyAt(run, step) === "exact")),
    ),
    recordedTokens: new Int32Array(replay.agent.cycles.map(({ usage }) => usage?.inputTokens ?? 0)),
    unrecordedTokens: new Int32Array(cacheSetting.unrecordedTokens),
    cacheReadTokens: new Int32Array(bill.cache.map(({ readTokens }) => readTokens)),
    miss: new Int32Array(bill.cache.map(({ miss }) => (miss ? MISS_CAUSES.indexOf(miss) : -1))),
    firstChanged: new Int32Array(bill.cache.map((use) => firstChanged(use) ?? 0)),
    cost: dollars(bill.costs),
    fullCost: dollars(full.bill.costs),
    recordedCost: dollars(recordedCosts),
  };
}
