/** The limits in `expect` that agents are held to together: cost against the recorded run, and harm. */
import { totalOf } from "../../base/cost";
import { formatCost, formatCount, formatShare, plural } from "../../base/wording";
import type { Settings } from "../../policy/presets";
import type { Replay } from "../../replay/replay";
import { totalHarm } from "./harm";

/** Without a limit of its own, a policy fails when the agent is blind more often than not. */
const MOST_BLIND_SHARE = 0.5;

export interface BrokenLimit {
  key: keyof Settings["expect"];
  message: string;
  cycle?: number;
}

export function* brokenLimits(
  agents: readonly Replay[],
  { maxCostRatio, maxLosses = Infinity, maxBlindShare = MOST_BLIND_SHARE }: Settings["expect"],
): Generator<BrokenLimit> {
  if (maxCostRatio !== undefined) {
    const cost = totalOf(agents.map(({ bill }) => bill.total));
    const recorded = totalOf(agents.map(({ recorded }) => recorded.bill.total));
    if (cost === null || recorded === null || cost > recorded * maxCostRatio)
      yield {
        key: "maxCostRatio",
        message: `As simulated, it costs ${formatCost(cost)} and the recorded run ${formatCost(recorded)}, where at most ${formatShare(maxCostRatio)} of that is expected.`,
      };
  }
  const { losses, edits, blindEdits } = totalHarm(agents);
  if (losses.length > maxLosses)
    yield {
      key: "maxLosses",
      message: `${formatCount(losses.length)} lost then needed, where at most ${formatCount(maxLosses)} may be.`,
      cycle: losses[0]?.cycle,
    };
  if (blindEdits / edits > maxBlindShare)
    yield {
      key: "maxBlindShare",
      message: `${formatCount(blindEdits)} of ${plural(edits, "edit")} would quote text that the agent can no longer see, where at most ${formatShare(maxBlindShare)} may.`,
      cycle: losses.find(({ kind }) => kind === "edit")?.cycle,
    };
}
