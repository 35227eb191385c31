/** What the run did to its own history: compacting, replacing and rewinding. */
import type { Sizes } from "../tokens/sizes";
import type { Part } from "../transcript/parts";
import { resultOf, type Message } from "../transcript/transcript";
import type { OpenHistory } from "./history";
import { materialOf } from "./rules/summarise";
import { NEVER, REPLACED, type ChangeKind, type Departure, type Entry, type Reason } from "./steps";
import { PartChange, type OpenUnit } from "./units";
import { tokensLeft } from "./view";

export const COMPACTED: Reason<Departure> = {
  name: "compacted",
  fate: "compacted",
  loss: "the run's own compaction dropped it",
  explain: (cycle) => `Replaced by the run's own compaction at cycle ${cycle}.`,
};

const REWOUND: Reason<Departure> = {
  name: "rewound",
  fate: "rewound",
  loss: "the run was rewound",
  explain: (cycle) => `Left out from cycle ${cycle}, because the run was rewound.`,
};

const rewrittenTo = (result: Part): ChangeKind => ({
  name: "rewrite",
  fate: "rewritten",
  verb: "was rewritten by the run",
  loss: "the run itself rewrote that result",
  explain: (cycle) => `Rewritten by the run itself from cycle ${cycle}.`,
  apply: () => result,
});

const SUPERSEDED: ChangeKind = {
  name: "superseded",
  fate: "reduced",
  verb: "was summarised by the provider",
  loss: "the provider's own summary took its place",
  explain: (cycle) =>
    `Not counted from cycle ${cycle}: the model reads on from the provider's summary.`,
  apply: () => undefined,
  isSentAnyway: true,
};

export const isSuperseded = ({ changes }: Entry) => changes.some(({ kind }) => kind === SUPERSEDED);

/** The provider has summarised the conversation so far. The caller still sends it, but the model is not shown it. */
export function supersede(history: OpenHistory): void {
  for (const entry of history.conversation().flatMap(({ entries }) => entries))
    for (const part of entry.tokens > 0 ? entry.message.parts : [])
      history.change(new PartChange(entry, part, SUPERSEDED, history.step, entry.tokens));
}

/** A compaction leaves nothing but the system prompt. */
export function compactedUnits(history: OpenHistory): OpenUnit[] {
  return history.system
    .filter(({ entries }) => entries[0]?.message.injected)
    .concat(history.conversation());
}

/** Puts a new system prompt or result in the place of the one that it replaces. */
export function replace(history: OpenHistory, replacement: Message, sizes: Sizes): void {
  const isReplaced = ({ index }: Entry) => index === replacement.replaces;
  const entry = history.unsent.findLast(isReplaced) ?? history.sent.findLast(isReplaced);
  if (entry?.unit.until !== NEVER) return;
  const [part, result] = [resultOf(entry.message), resultOf(replacement)];
  if (!part || !result) return history.remove(entry.unit, REPLACED);
  const savedTokens = tokensLeft(part, entry.changes, sizes) - sizes.part(result);
  history.change(new PartChange(entry, part, rewrittenTo(result), history.step, savedTokens));
}

/** Abandons the branch that starts at this index, and returns it. What it pushed out of the view stays out. */
export function rewind(history: OpenHistory, to: number): OpenUnit[] {
  const branch = [];
  for (let unit; (unit = history.tip) && (unit.entries[0]?.source?.index ?? -1) >= to;) {
    branch.push(unit);
    history.tip = unit.parent;
    history.trail.keep(unit).isAbandoned = true;
    if (unit.until === NEVER) history.remove(unit, REWOUND);
  }
  history.resume();
  if (history.summary && branch.some(isSummarised)) startSummaryAgain(history);
  return branch;
}

const isSummarised = ({ removal }: OpenUnit) => removal?.fate === "summarised";

/** The next summary starts from the last that told of no abandoned branch, and what else has gone since. */
function startSummaryAgain(history: OpenHistory): void {
  const summarised = history.units.filter(isSummarised);
  const since = summarised.reduce(
    (step, { isAbandoned, until }) => (isAbandoned ? Math.min(step, until) : step),
    NEVER,
  );
  const clean = history.inserted.findLast(({ order, from }) => order >= 0 && from < since);
  const material = materialOf(
    clean,
    summarised.filter(({ until, isAbandoned }) => until >= since && !isAbandoned),
  );
  if (clean || material.entries.length > 0) history.summaryWithoutBranch = material;
  else history.summarise(undefined, NEVER);
}
