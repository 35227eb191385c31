import { formatCount, formatShare, plural } from "../../src/base/wording";
import { CATEGORIES } from "../../src/engine/lifetimes";
import type { Column } from "../../src/protocol";
import { CATEGORY_NAMES } from "../labels";

/** Half the tooltip's width, and then some: past this it flips to the pointer's left. */
const FLIP_PIXELS = 280;

export function Tooltip({
  column: { series, settings },
  step,
  left,
}: {
  column: Column;
  step: number;
  left: number;
}) {
  const at = (values: Int32Array) => values[step] ?? 0;
  const removal =
    settings.strategy === "recorded" ? "replaced by a compaction" : "rolled off in a burst";
  return (
    <div
      class={`tooltip ${left > FLIP_PIXELS ? "flipped" : ""}`}
      role="tooltip"
      style={{ left: `${left}px` }}
    >
      <b>Cycle {formatCount(at(series.cycle))}</b>
      <b>
        ~{formatCount(at(series.tokens))} ·{" "}
        {formatShare(at(series.tokens) / at(series.windowTokens))}
      </b>
      {CATEGORIES.toReversed()
        .filter((category) => at(series.byCategory[category]) > 0)
        .map((category) => (
          <>
            <span class="key" data-category={category}>
              {CATEGORY_NAMES[category]}
            </span>
            <span>{formatCount(at(series.byCategory[category]))}</span>
          </>
        ))}
      <span class="key dashed">With no policy</span>
      <span>{formatCount(at(series.fullTokens))}</span>
      {at(series.trimmedNow) > 0 && <p>{plural(at(series.trimmedNow), "result")} trimmed</p>}
      {at(series.removedNow) > 0 && (
        <p class="burst">
          {plural(at(series.removedNow), "message")} {removal}
        </p>
      )}
      <p class="muted">Click to go there, drag to zoom</p>
    </div>
  );
}
