import type { ComponentChildren } from "preact";
import { plural } from "../../src/base/wording";
import { isRecorded } from "../../src/policy/strategies";
import { CATEGORIES } from "../../src/engine/steps";
import type { Chart } from "../../src/inspector/protocol";
import { CATEGORY_NAMES } from "../labels";
import { labelOf } from "../state/inspector";
import { isNotable } from "./marks";

export function describeTotals({ digest, settings }: Chart): string {
  const totals = [
    plural(digest.bursts, isRecorded(settings) ? "compaction" : "burst"),
    `${plural(digest.trimmedResults, "result")} trimmed`,
    digest.overBudgetCycles > 0 && `${plural(digest.overBudgetCycles, "cycle")} over budget`,
  ];
  return totals.filter(Boolean).join(" · ");
}

/** Names only what this column draws. */
export function Legend({ column, children }: { column: Chart; children: ComponentChildren }) {
  const { series } = column;
  return (
    <div class="legend">
      <b>{labelOf(column.name)}</b>
      {CATEGORIES.filter((category) => series.byCategory[category].some(Boolean)).map(
        (category) => (
          <span key={category} class="key" data-category={category}>
            {CATEGORY_NAMES[category]}
          </span>
        ),
      )}
      <span class="key dashed">Nothing removed</span>
      {series.recordedTokens.some(Boolean) && <span class="key recorded">Recorded</span>}
      {column.digest.bursts > 0 && <span class="key triangle">Burst</span>}
      {series.cycle.some((_, step) => isNotable(series, step)) && (
        <span class="key diamond">Unrecorded change</span>
      )}
      {children}
      <span class="muted totals">{describeTotals(column)}</span>
    </div>
  );
}
