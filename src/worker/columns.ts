import { describeFit, digest } from "../analysis/digest";
import { firstChanged, MISS_CAUSES } from "../analysis/miss";
import { rememberWeakly } from "../base/remember";
import type { Cost } from "../cache/bill";
import { CATEGORIES } from "../engine/lifetimes";
import type { Chart, Column, Series } from "../protocol";
import { accuracyAt, accuracyOf, costsOf, windowNotice, type AgentRun } from "../session/agent-run";
import type { Session } from "../session/session";

/**
 * Sets what happened beside what a policy would do. A policy file leads, and needs the record only
 * where the run managed its own history. Without a file, the record leads.
 */
export function withRecords(
  session: Session,
  agents: readonly AgentRun[],
  hasFile: boolean,
): AgentRun[] {
  return agents.flatMap((run) => {
    const isWanted =
      run.kind === "agent" &&
      run.settings.strategy !== "recorded" &&
      (!hasFile || session.wasManaged(run));
    const recorded = isWanted && session.asRecorded(run);
    if (!recorded) return [run];
    return hasFile ? [run, recorded] : [recorded, run];
  });
}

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
    cacheIsBestCase:
      !replay.agent.cycles.some(({ usage }) => usage) &&
      run.cacheSetting.models.some(
        ({ cache }) => cache.kind === "prefix" && !cache.lifetimeSeconds,
      ),
    digest: figures,
    fit: describeFit(figures, window.tokens),
    notice: windowNotice(run),
    callCount: replay.outcomes.length,
    burstCycles: Int32Array.from(
      replay.agent.cycles.filter((_, step) => replay.outcomes[step]?.removedNow),
      ({ number }) => number,
    ),
  };
});

export const chartOf = (run: AgentRun): Chart => ({ ...columnOf(run), series: seriesOf(run) });

function seriesOf(run: AgentRun): Series {
  const { replay, full, bill, cacheSetting, recordedCosts } = run;
  const { outcomes, agent } = replay;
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
    fullTokens: each(full.replay.outcomes, ({ tokens }) => tokens),
    windowTokens: each(outcomes, ({ call }) => call.windowTokens),
    trimmedNow: each(outcomes, ({ trimmedNow }) => trimmedNow),
    removedNow: each(outcomes, ({ removedNow }) => removedNow),
    isExact: each(outcomes, (_, step) => Number(accuracyAt(run, step) === "exact")),
    recordedTokens: each(agent.cycles, ({ usage }) => usage?.inputTokens ?? 0),
    unrecordedTokens: new Int32Array(cacheSetting.unrecordedTokens),
    cacheReadTokens: each(bill.cache, ({ readTokens }) => readTokens),
    miss: each(bill.cache, ({ miss }) => (miss ? MISS_CAUSES.indexOf(miss) : -1)),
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
