import { Fragment } from "preact";
import { describeMiss } from "../../src/analysis/miss";
import { formatCost, formatCount, formatShare, plural } from "../../src/base/wording";
import { CATEGORIES } from "../../src/engine/steps";
import { departureUnder } from "../../src/policy/strategies";
import type { Chart } from "../../src/inspector/protocol";
import { CATEGORY_NAMES, DEPARTURE_NAMES, formatTokens } from "../labels";
import { labelOf } from "../state/inspector";

/** Past this distance from the left edge, the tooltip has room on the pointer's left. */
const FLIP_PIXELS = 340;

interface TooltipProps {
  column: Chart;
  partner?: Chart;
  step: number;
  left: number;
}

export function Tooltip({ column, partner, step, left }: TooltipProps) {
  const { series, settings, costs } = column;
  const at = (values: Int32Array | Float64Array) => values[step] ?? 0;
  const dollars = (values: Float64Array) =>
    formatCost(Number.isNaN(at(values)) ? null : at(values));
  const tokens = at(series.tokens);
  const accuracy = at(series.isExact) ? "exact" : column.accuracy;
  const miss = series.missTemplates[at(series.miss)];
  const unrecorded = at(series.unrecordedTokens);
  const removal = DEPARTURE_NAMES[departureUnder(settings) ?? "rolled-off"];
  const line = (name: string, value: string, key = "") => (
    <>
      <span class={key}>{name}</span>
      <span>{value}</span>
    </>
  );
  return (
    <div
      class={`tooltip ${left > FLIP_PIXELS ? "flipped" : ""}`}
      role="tooltip"
      style={{ left: `${left}px` }}
    >
      <b>
        Cycle {formatCount(at(series.cycle))} of {labelOf(column.name)}, {accuracy}
      </b>
      <b>
        {formatTokens(tokens, accuracy)} · {dollars(series.cost)} simulated
      </b>
      {CATEGORIES.toReversed()
        .filter((category) => at(series.byCategory[category]) !== 0)
        .map((category) => (
          <Fragment key={category}>
            <span class="key" data-category={category}>
              {CATEGORY_NAMES[category]}
            </span>
            <span>{formatCount(at(series.byCategory[category]))}</span>
          </Fragment>
        ))}
      {partner?.kind === "agent" &&
        line(
          "What-if",
          `${formatCount(at(partner.series.tokens))} · ${dollars(partner.series.cost)} simulated`,
          "key line agent",
        )}
      {line(
        "Nothing removed",
        `${formatCount(at(series.fullTokens))} · ${dollars(series.fullCost)} simulated`,
        "key dashed",
      )}
      {at(series.recordedTokens) > 0 &&
        line(
          "Recorded",
          `${formatCount(at(series.recordedTokens))} · ${dollars(series.recordedCost)}`,
          "key line recorded",
        )}
      {line("Share of the window", formatShare(tokens / at(series.windowTokens)))}
      {costs.cacheShare !== null &&
        line("Read from the simulated cache", formatShare(at(series.cacheReadTokens) / tokens))}
      {miss && <p>Cache miss: {describeMiss(miss, at(series.firstChanged))}</p>}
      {unrecorded !== 0 && (
        <p>
          Unrecorded change: {unrecorded > 0 && "+"}
          {formatCount(unrecorded)} tokens
        </p>
      )}
      {at(series.trimmedNow) > 0 && <p>{plural(at(series.trimmedNow), "result")} trimmed</p>}
      {partner?.kind === "agent" && at(partner.series.trimmedNow) > 0 && (
        <p>{plural(at(partner.series.trimmedNow), "result")} trimmed in the what-if</p>
      )}
      {at(series.removedNow) > 0 && (
        <p class="burst">
          {plural(at(series.removedNow), "message")} {removal}
        </p>
      )}
      <p class="muted">Click to go there, drag to zoom</p>
    </div>
  );
}
