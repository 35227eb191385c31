/** Why a message has its fate, in words that name the rule. */
import { formatCount, formatShare, plural } from "../base/wording";
import { seenBy, type Exclusion } from "../engine/admit";
import { NEVER, type Change, type Departure, type Repair } from "../engine/lifetimes";
import type { Replay } from "../engine/replay";
import type { Settings } from "../policy/presets";
import { resultOf, type Message } from "../transcript/transcript";
import { entriesByMessage } from "./fate";

export const REPAIR_REASONS: Record<Exclude<Repair, "summary">, string> = {
  opening: "Added because a view must start with a user message.",
  continuation: "Added because a view must not end on the assistant.",
  "missing-result": "Added because every call needs a result.",
};

const EXCLUSIONS: Record<Exclusion, string> = {
  elsewhere: "Never sent: it is not in this agent's thread.",
  compaction: "Not sent: this is the run's own compaction, and the policy decides instead.",
  rewrite: "As recorded, it is sent in place of an earlier result. A policy decides instead.",
  rewind: "Never sent: it only marks where the run was rewound.",
  others: "Never sent: it is another agent's, and the setting “others” leaves it out.",
  empty: "Never sent: it is empty.",
};

/** The whole life of a message in one agent's views. */
export function explain(message: Message, replay: Replay): string {
  const entry = entriesByMessage(replay)[message.index];
  if (!entry) {
    const seen = seenBy(replay.agent.name, message, replay.settings);
    return typeof seen === "string"
      ? EXCLUSIONS[seen]
      : "Never sent: the agent made no call after it.";
  }
  const { unit, changes, protectedBy, protectedUntil } = entry;
  const cycle = (step: number) => formatCount(replay.agent.cycles[step]?.number ?? 0);
  const settingsAt = (step: number) => replay.outcomes[step]?.call.settings ?? replay.settings;
  const lastStep = replay.outcomes.length - 1;
  const wholeUntil = Math.min(changes[0]?.step ?? NEVER, unit.until);

  const sentences: string[] = [];
  if (wholeUntil === NEVER) sentences.push(`Sent whole from cycle ${cycle(unit.from)} on.`);
  else if (wholeUntil === unit.from + 1) sentences.push(`Sent whole in cycle ${cycle(unit.from)}.`);
  else if (wholeUntil > unit.from)
    sentences.push(`Sent whole in cycles ${cycle(unit.from)} to ${cycle(wholeUntil - 1)}.`);
  if (entry.message.role !== message.role) {
    const isForeign = entry.message.name !== undefined;
    sentences.push(
      `Sent as user text, because ${isForeign ? "it is another agent's" : "no call in the view awaits it"}.`,
    );
  }
  if (protectedBy) {
    const end =
      protectedUntil <= lastStep ? `, until a newer match at cycle ${cycle(protectedUntil)}` : "";
    sentences.push(`Protected by ${protectedBy}${end}.`);
  }
  if (resultOf(message)?.quotesPerson)
    sentences.push("Never trimmed, because it carries a person's words.");
  sentences.push(
    ...changes.map((change) => explainChange(change, cycle(change.step), settingsAt(change.step))),
  );
  if (unit.until <= lastStep)
    sentences.push(explainRemoval(unit.departure, cycle(unit.until), settingsAt(unit.until)));
  return [...new Set(sentences)].join(" ");
}

function explainChange(
  { rule, part, limitTokens = 0 }: Change,
  cycle: string,
  settings: Settings,
): string {
  switch (rule) {
    case "shape":
      return `Shaped from cycle ${cycle} by the policy's rules for tools.`;
    case "rewrite":
      return `Rewritten by the run itself from cycle ${cycle}.`;
    case "cap": {
      const origin = settings.maxResultTokens
        ? "maxResultTokens"
        : "maxResultTokens (a quarter of the budget)";
      return `Capped to ${plural(limitTokens, "token")} from cycle ${cycle} by ${origin}.`;
    }
    case "trim": {
      const { tools = {}, afterCycles, batch } = settings.trim || {};
      const tool = part.kind === "result" ? (part.tool ?? "") : "";
      const own = Object.hasOwn(tools, tool) && tools[tool];
      const timing = own ? { afterCycles, batch: 1, ...own } : { afterCycles, batch };
      const batches = timing.batch === 1 ? "" : `, in batches of ${timing.batch}`;
      return `Trimmed from cycle ${cycle} by trim${own ? `.tools.${tool}` : ""}.afterCycles = ${timing.afterCycles}${batches}.`;
    }
    case "arguments":
      return `Arguments emptied from cycle ${cycle} by trim.arguments.`;
    case "reasoning":
      return `Reasoning left out from cycle ${cycle}, because the model does not keep it.`;
    case "invalidated":
      return `Reasoning left out from cycle ${cycle}, because an edit before it invalidated it.`;
  }
}

function explainRemoval(departure: Departure, cycle: string, settings: Settings): string {
  if (departure === "rewound") return `Left out from cycle ${cycle}, because the run was rewound.`;
  if (departure === "replaced") return `Replaced by another system prompt at cycle ${cycle}.`;
  if (departure === "compacted") return `Replaced by the run's own compaction at cycle ${cycle}.`;
  if (departure === "summarised")
    return `Folded into the summary at cycle ${cycle}, by summary.when = "${settings.summary.when}".`;
  return `Rolled off at cycle ${cycle}, when the view reached rolling.high = ${formatShare(settings.rolling.high)} of the budget.`;
}
