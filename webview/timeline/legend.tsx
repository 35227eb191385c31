import type { ComponentChildren } from "preact";
import { plural } from "../../src/base/wording";
import { followsRun } from "../../src/policy/strategies";
import { CATEGORIES } from "../../src/engine/steps";
import type { Chart } from "../../src/inspector/protocol";
import { Icon } from "../controls";
import { CATEGORY_NAMES } from "../labels";
import { agentColumns, labelOf } from "../state/inspector";
import { visitAgent } from "../state/stepping";
import { isNotable } from "./marks";
import { showsFull, showsUsage } from "./overlays";

export function describeTotals({ digest, settings }: Pick<Chart, "digest" | "settings">): string {
  const compactions = followsRun(settings) ? Math.min(digest.ownCompactions, digest.bursts) : 0;
  const totals = [
    compactions > 0 && plural(compactions, "compaction"),
    digest.bursts > compactions && plural(digest.bursts - compactions, "burst"),
    digest.trimmedResults > 0 && `${plural(digest.trimmedResults, "result")} trimmed`,
    digest.overBudgetCycles > 0 && `${plural(digest.overBudgetCycles, "cycle")} over budget`,
  ];
  return totals.filter(Boolean).join(" · ") || "no bursts or trims";
}

interface LegendProps {
  column: Chart;
  partner?: Chart;
  children: ComponentChildren;
}

/** Names only what is drawn. */
export function Legend({ column, partner, children }: LegendProps) {
  const { series } = column;
  return (
    <div class="legend">
      <AgentPicker column={column} />
      {children}
      <span class="keys clip">
        {partner && partner.tokensSent !== column.tokensSent && (
          <span class={`key line ${partner.kind}`}>
            {partner.kind === "recorded" ? "As recorded" : "What-if"}{" "}
          </span>
        )}
        {CATEGORIES.filter((category) => series.byCategory[category].some(Boolean)).map(
          (category) => (
            <span key={category} class="key" data-category={category}>
              {CATEGORY_NAMES[category]}{" "}
            </span>
          ),
        )}
        {showsFull(column, partner) && <span class="key dashed">Nothing removed </span>}
        {showsUsage(column, partner) && <span class="key line recorded">Recorded </span>}
        {series.cycle.some((_, step) => isNotable(series, step)) && (
          <span class="key diamond">Unrecorded change</span>
        )}
      </span>
    </div>
  );
}

/** Names the column. Among several agents, a native list lies over the name and chooses another. */
function AgentPicker({ column }: { column: Chart }) {
  const agents = agentColumns.value;
  return (
    <span class="agent-picker">
      <b class="clip">{labelOf(column.name)}</b>
      {agents.length > 1 && (
        <>
          <Icon name="chevron-down" />
          <select
            aria-label="Agent"
            value={column.agent}
            onChange={({ currentTarget }) => visitAgent(currentTarget.value)}
          >
            {agents.map(({ agent, callCount, isSubAgent }) => (
              <option key={agent} value={agent}>
                {isSubAgent ? "↳ " : ""}
                {agent} ({plural(callCount, "call")})
              </option>
            ))}
          </select>
        </>
      )}
    </span>
  );
}
