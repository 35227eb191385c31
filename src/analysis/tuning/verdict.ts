/** Whether a policy is fit to be recommended, and its figures. */
import type { PolicyFile } from "../../policy/parse";
import { isManaged, keepsFirstTyped } from "../../policy/strategies";
import type { Replay } from "../../replay/replay";
import type { Session } from "../../replay/session";
import { brokenIn } from "../findings/expectations";
import { figuresOf, judgedIn, totalFigures } from "../reports/comparison";
import type { Verdict } from "./candidates";

export function verdictOn(session: Session, file: PolicyFile, agent: string | undefined): Verdict {
  const agents = judgedIn(session.replay(file).agents, agent);
  const figures = figuresOf(agents);
  // The search limits blind edits over all runs together, where one run's only edit counts for little.
  const broken = brokenIn(agents, file.policy).filter(({ rule }) => rule !== "blind-edits");
  const passes = figures.overBudgetCycles === 0 && agents.every(isSound) && broken.length === 0;
  return { ...figures, passes };
}

export const totalVerdict = (runs: readonly Verdict[]): Verdict => ({
  ...totalFigures(runs),
  passes: runs.every(({ passes }) => passes),
});

/**
 * Of the strategies that make room, only one is sure to keep the task. A summary would also be priced
 * with the extractive summariser, which is free and keeps just the values that losses are judged by.
 */
function isSound({ asked, history }: Replay): boolean {
  if (!isManaged(asked)) return true;
  if (!keepsFirstTyped(asked)) return false;
  const bursts = new Set<number>();
  for (const { removal, until } of history.units)
    if (removal?.fate === "rolled-off") bursts.add(until);
  return ![...bursts].some((step) => bursts.has(step + 1));
}
