/** A branch that the run abandoned is kept out of later views, and so out of the summary too. */
import { joinText } from "../transcript/parts";
import type { SummaryRequest } from "./fold";
import type { History } from "./history";
import { NEVER, type Unit } from "./lifetimes";

/** What the next summary starts from, in place of the current one. */
export type Rewrite = Pick<SummaryRequest, "previous" | "folded">;

const startOf = ({ entries }: Unit) => entries[0]?.source?.index ?? -1;

/** The units that came of the message at this index and those after it. */
export function unitsFrom({ units }: History, index: number): Unit[] {
  return units.slice(units.findLastIndex((unit) => startOf(unit) < index) + 1);
}

/** If the summary tells of an abandoned branch: the last one that did not, and what else was folded since. */
export function summaryWithoutBranch({ units, inserted, summary }: History): Rewrite | undefined {
  const folded = units.filter(({ departure }) => departure === "summarised");
  const since = folded.reduce(
    (step, { isAbandoned, until }) => (isAbandoned ? Math.min(step, until) : step),
    NEVER,
  );
  if (!summary || since === NEVER) return undefined;
  const clean = inserted.findLast(({ order, from }) => order >= 0 && from < since);
  return {
    previous: clean && joinText(clean.entries.flatMap(({ message }) => message.parts)),
    folded: folded
      .filter(({ until, isAbandoned }) => until >= since && !isAbandoned)
      .flatMap(({ entries }) => entries.filter(({ repair }) => !repair)),
  };
}
