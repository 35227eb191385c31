import { describeFit, digest } from "../analysis/digest";
import { rememberWeakly } from "../base/remember";
import type { Outcome } from "../engine/context";
import { CATEGORIES } from "../engine/lifetimes";
import type { Column, Series } from "../protocol";
import { windowNotice, type AgentRun } from "../session/session";

export const columnOf = rememberWeakly((run: AgentRun): Column => {
  const { name, kind, model, window, replay, full } = run;
  const figures = digest(replay, full);
  return {
    name,
    kind,
    agent: replay.agent.name,
    model,
    window,
    settings: replay.settings,
    digest: figures,
    fit: describeFit(figures, window.tokens),
    notice: windowNotice(run),
    series: seriesOf(run),
  };
});

function seriesOf({ replay, full }: AgentRun): Series {
  const each = (read: (outcome: Outcome) => number) => new Int32Array(replay.outcomes.map(read));
  const bands = CATEGORIES.map((category) => [
    category,
    each(({ byCategory }) => byCategory[category]),
  ]);
  return {
    cycle: new Int32Array(replay.agent.cycles.map(({ number }) => number)),
    byCategory: Object.fromEntries(bands) as Series["byCategory"],
    tokens: each(({ tokens }) => tokens),
    fullTokens: new Int32Array(full.outcomes.map(({ tokens }) => tokens)),
    windowTokens: each(({ call }) => call.windowTokens),
    trimmedNow: each(({ trimmedNow }) => trimmedNow),
    removedNow: each(({ removedNow }) => removedNow),
  };
}
