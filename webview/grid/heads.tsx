/** The row of heads: how far the transcript has got, and a gauge for each view. */
import { useEffect, useRef } from "preact/hooks";
import { describeMiss } from "../../src/analysis/miss";
import { markOf } from "../../src/policy/resolve";
import { formatCost, formatCount, formatShare, formatShort, plural } from "../../src/base/wording";
import { CATEGORIES, type Category } from "../../src/engine/steps";
import { isManaged } from "../../src/policy/strategies";
import type { Column, Frame, Gauge } from "../../src/inspector/protocol";
import { isWhatIf } from "../columns";
import { Icon, IconButton, Link } from "../controls";
import { act } from "../host";
import { ACCURACIES, CATEGORY_NAMES, describeSettings, formatTokens } from "../labels";
import { chartOf } from "../state/books";
import { showMessage } from "../state/frame";
import { columnNamed, columns, focusColumn, focusedColumn, transcript } from "../state/inspector";

export function Heads({ frame }: { frame: Frame }) {
  const { soFar } = frame;
  const { messageCount = 0, skipped } = transcript.value ?? {};
  return (
    <div role="row" aria-rowindex={1} class="row heads">
      <div role="columnheader" class="gutter">
        <span>#</span>
      </div>
      <div role="columnheader" class="head">
        <div class="head-line">
          <b>Full transcript</b>
          {soFar && (
            <span class="total" title={`Tokens so far, ${ACCURACIES[soFar.accuracy].meaning}`}>
              {formatTokens(soFar.tokens, soFar.accuracy)}
            </span>
          )}
        </div>
        <div class="bar progress-bar">
          <div style={{ width: `${(100 * frame.messagesSoFar) / messageCount}%` }} />
        </div>
        <div class="head-note" title={skipped}>
          {formatCount(frame.messagesSoFar)} of {formatCount(messageCount)} messages so far
        </div>
      </div>
      {frame.columns.map((name, index) => {
        const column = columnNamed(name);
        return (
          column && (
            <ColumnHead
              key={name}
              column={column}
              gauge={frame.gauges[index] ?? null}
              cycle={frame.cycle}
            />
          )
        );
      })}
    </div>
  );
}

/** A column's head: who it is, and how full its latest view is. */
function ColumnHead({
  column,
  gauge,
  cycle,
}: {
  column: Column;
  gauge: Gauge | null;
  cycle: number;
}) {
  const { name, kind, model, window, settings } = column;
  const about = [
    model,
    formatShort(gauge?.windowTokens ?? window.tokens),
    kind === "recorded" ? "What happened" : describeSettings(settings),
  ]
    .filter(Boolean)
    .join(" · ");
  const isFocused = focusedColumn.value?.name === name;
  const head = useRef<HTMLDivElement>(null);
  // A link may lead to a column that is scrolled out of sight.
  useEffect(() => {
    if (isFocused) head.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [isFocused]);
  return (
    <div ref={head} role="columnheader" class="head">
      <div class="head-line">
        <button
          type="button"
          class="head-name"
          title={`${name}: ${about}\nClick to draw it on the timeline.`}
          aria-label={name}
          aria-pressed={isFocused}
          onClick={() => focusColumn(name)}
        >
          {kind === "recorded" ? column.agent : name}
        </button>
        {kind === "recorded" && <span class="muted">as recorded</span>}
        {isWhatIf(column, columns.value) && <span class="what-if">what-if</span>}
        <span class="about muted clip">{about}</span>
        {gauge && (
          <span
            class={`total ${gauge.overBudget ? "over" : ""}`}
            title={`Tokens in view, ${ACCURACIES[gauge.accuracy].meaning}, and their share of the window`}
          >
            {formatTokens(gauge.tokens, gauge.accuracy)}
            <span class="share"> · {formatShare(gauge.tokens / gauge.windowTokens)}</span>
          </span>
        )}
        {gauge && (
          <IconButton
            icon="copy"
            label={`Copy as request: ${name}`}
            onClick={() => act("copyRequest", name, gauge.cycle)}
          />
        )}
      </div>
      {gauge ? <Bar column={column} gauge={gauge} /> : <div class="bar" />}
      <div class="head-note">
        {!gauge ? (
          "no call yet"
        ) : gauge.shortfall ? (
          <span class={`clip shortfall ${gauge.overBudget ? "over" : ""}`}>
            <Icon name="warning" /> {gauge.shortfall}
          </span>
        ) : (
          <Charge column={column} gauge={gauge} isOld={gauge.cycle !== cycle} />
        )}
      </div>
    </div>
  );
}

/** What the call costs, and why the cache missed if it did. */
function Charge({ column, gauge, isOld }: { column: Column; gauge: Gauge; isOld: boolean }) {
  const { series, costs } = chartOf(column.name) ?? {};
  // A call that has just been appended shows the figures of the one before, until its own come.
  const at = (values: ArrayLike<number> = []) =>
    values[Math.min(gauge.step, values.length - 1)] ?? NaN;
  const recorded = column.showsRecord && at(series?.recordedTokens) > 0;
  const cost = at(recorded ? series?.recordedCost : series?.cost);
  const cached = recorded
    ? at(series?.recordedCacheReadTokens) / at(series?.recordedTokens)
    : at(series?.cacheReadTokens) / at(series?.tokens);
  const firstChanged = at(series?.firstChanged);
  const cause = series?.missTemplates[at(series.miss)];
  const miss = cause && describeMiss(cause, firstChanged);
  const figures = [
    isOld && `cycle ${formatCount(gauge.cycle)}`,
    series &&
      (Number.isNaN(cost)
        ? "price unknown"
        : `${formatCost(cost)} ${recorded ? "recorded" : "simulated"}`),
    cached >= 0 && (recorded || costs?.cacheShare !== null) && `${formatShare(cached)} cached`,
  ];
  const selectChanged = () => firstChanged && showMessage(firstChanged - 1, column.name);
  return (
    <>
      <span class="clip">{figures.filter(Boolean).join(" · ")}</span>
      {miss && (
        <span class="miss" title={`The simulated cache missed because ${miss}.`}>
          {firstChanged ? <Link onClick={selectChanged}>Miss: {miss}</Link> : `Miss: ${miss}`}
        </span>
      )}
    </>
  );
}

function Bar({ column: { name, settings }, gauge }: { column: Column; gauge: Gauge }) {
  const { tokens, byCategory, windowTokens, budgetTokens } = gauge;
  const share = (part: number) => `${(100 * Math.max(part, 0)) / Math.max(windowTokens, tokens)}%`;
  const describe = (category: Category) =>
    `${CATEGORY_NAMES[category]}: ${plural(byCategory[category], "token")}`;
  const marks = isManaged(settings) ? Object.entries(settings.rolling) : [];
  return (
    <div
      class="bar"
      role="meter"
      aria-label={`${name}: tokens in view`}
      aria-valuemin={0}
      aria-valuemax={Math.max(windowTokens, tokens)}
      aria-valuenow={tokens}
      aria-valuetext={CATEGORIES.filter((category) => byCategory[category] > 0)
        .map(describe)
        .join(", ")}
    >
      {CATEGORIES.map((category) => (
        <div
          key={category}
          data-category={category}
          style={{ width: share(byCategory[category]) }}
          title={describe(category)}
        />
      ))}
      {budgetTokens < windowTokens && (
        <div
          class="reserve"
          style={{ left: share(budgetTokens), width: share(windowTokens - budgetTokens) }}
          title={`Reserve: ${plural(windowTokens - budgetTokens, "token")}`}
        />
      )}
      {marks.map(([mark, level]) => (
        <div
          key={mark}
          class="mark"
          style={{ left: share(markOf(level, budgetTokens)) }}
          title={`The ${mark} mark: ${plural(Math.floor(markOf(level, budgetTokens)), "token")}`}
        />
      ))}
      {tokens > windowTokens && (
        <div class="mark window" style={{ left: share(windowTokens) }} title="The window" />
      )}
    </div>
  );
}
