/** The oldest units roll off in bursts. Nothing goes in an overflow, which removing cannot mend. */
import { formatShare, plural } from "../../base/wording";
import { isShare } from "../../policy/resolve";
import { departureUnder } from "../../policy/strategies";
import type { OpenHistory } from "../history";
import type { Plan, Rule } from "../plan";
import { NEVER, type Departure, type Reason } from "../steps";
import { openedTokens, pinnedTokens, removeUntil } from "./removal-order";

export const roll: Rule = (settings, history) => {
  if (departureUnder(settings) !== "rolled-off") return undefined;
  const { high } = settings.rolling;
  const reason: Reason<Departure> = {
    name: "rolled-off",
    fate: "rolled-off",
    loss: "it rolled off",
    explain: (cycle) =>
      `Rolled off at cycle ${cycle}, when the view reached rolling.high = ${isShare(high) ? `${formatShare(high)} of the budget` : plural(high, "token")}.`,
  };

  return {
    plan(plan) {
      if (plan.tokens >= plan.highTokens) rollOff(plan, history, reason);
    },
  };
};

function rollOff(plan: Plan, history: Readonly<OpenHistory>, reason: Reason<Departure>): void {
  const { highTokens, lowTokens } = plan;
  const { windowTokens } = plan.call;
  // A summary is there only if a live agent has changed its strategy. It then stays.
  const { tokens: summaryTokens = 0, order: summaryOrder = NEVER } = history.summary ?? {};
  let tokens = pinnedTokens(history, plan) + summaryTokens;
  if (tokens > windowTokens) return;

  let enoughForHigh: number | undefined;
  const removed = removeUntil(history, plan, (remainder) => {
    tokens = openedTokens(remainder, summaryOrder, plan) + summaryTokens;
    if (tokens < highTokens) enoughForHigh ??= remainder.removedCount;
    return tokens <= lowTokens;
  });
  if (tokens > windowTokens) return;
  plan.lowOutOfReach = tokens > lowTokens;
  plan.remove(plan.lowOutOfReach ? removed.slice(0, enoughForHigh) : removed, reason);
}
