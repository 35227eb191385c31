/** When an agent could see some text, and what took it away. */
import { stringifyJson } from "../base/json";
import { remember } from "../base/remember";
import { formatCount, listOf } from "../base/wording";
import type { ChangeRule, Departure, Entry } from "../engine/lifetimes";
import type { Replay } from "../engine/replay";
import { messageAt } from "../engine/view";
import { textOf } from "../transcript/parts";
import type { ToolDefinition, Utterance } from "../transcript/transcript";

/** An unbroken stretch of the agent's calls. */
export interface Sighting {
  /** Cycles, both included. */
  from: number;
  to: number;
  /** What ended it, at which cycle and in which message. Absent if it lasts to the end. */
  end?: { rule: Loss; cycle: number; message?: number };
}

type Loss = ChangeRule | Departure;

const LOSSES: Record<Loss, string> = {
  shape: "the rules for tools removed it",
  rewrite: "the run itself rewrote that result",
  cap: "the cap cut it",
  trim: "it was trimmed",
  arguments: "its call's arguments were emptied",
  reasoning: "the model stopped keeping that reasoning",
  invalidated: "that reasoning was invalidated",
  "rolled-off": "it rolled off",
  summarised: "it was summarised away",
  compacted: "the run's own compaction dropped it",
  rewound: "the run was rewound",
  replaced: "what held it was replaced",
};

export function sightingsOf(text: string, { history, outcomes, agent, sizes }: Replay): Sighting[] {
  // Arguments and many results are JSON, where the same text has its quotes escaped.
  const forms = [...new Set([text, stringifyJson(text).slice(1, -1)])];
  const contains = (whole: string) => forms.some((form) => whole.includes(form));
  const holds = ({ parts }: Utterance) =>
    parts.some((part) => contains(textOf(part)) || (part.kind === "call" && contains(part.tool)));
  const spans: { from: number; until: number; rule: Loss; entry?: Entry }[] = [];

  for (const entry of [...history.sent, ...history.inserted.flatMap(({ entries }) => entries)]) {
    const { unit, changes, message, source } = entry;
    const heldAtFirst = holds(message);
    const ends = [
      ...changes,
      {
        step: Math.min(unit.until, outcomes.length),
        rule: source ? unit.departure : ("replaced" as const),
      },
    ];
    ends.forEach(({ step: until, rule }, at) => {
      const from = ends[at - 1]?.step ?? unit.from;
      if (until > from && (at === 0 ? heldAtFirst : holds(messageAt(entry, from, sizes))))
        spans.push({ from, until, rule, entry });
    });
  }
  const inTools = remember((tools: readonly ToolDefinition[]) =>
    tools.some(({ raw }) => contains(stringifyJson(raw))),
  );
  outcomes.forEach(({ call }, step) => {
    if (inTools(call.tools) || contains(agent.cycles[step]?.sent?.retrieved ?? ""))
      spans.push({ from: step, until: step + 1, rule: "replaced" });
  });

  const merged: typeof spans = [];
  for (const span of spans.sort((a, b) => a.from - b.from)) {
    const last = merged.at(-1);
    if (!last || span.from > last.until) merged.push(span);
    else if (span.until > last.until) merged[merged.length - 1] = { ...span, from: last.from };
  }
  const cycle = (step: number) => agent.cycles[step]?.number ?? 0;
  return merged.map(({ from, until, rule, entry }) => ({
    from: cycle(from),
    to: cycle(until - 1),
    end:
      until < outcomes.length
        ? { rule, cycle: cycle(until), message: entry?.source && entry.source.index + 1 }
        : undefined,
  }));
}

const MOST_RANGES_NAMED = 4;

export function describeSightings(sightings: readonly Sighting[]): string {
  if (sightings.length === 0) return "never visible";
  const ranges = sightings.map(({ from, to }) =>
    from === to ? formatCount(from) : `${formatCount(from)}–${formatCount(to)}`,
  );
  const named =
    ranges.length > MOST_RANGES_NAMED
      ? [
          ...ranges.slice(0, MOST_RANGES_NAMED - 1),
          `${ranges.length - MOST_RANGES_NAMED + 1} more stretches`,
        ]
      : ranges;
  const { end } = sightings.findLast((sighting) => sighting.end) ?? {};
  const where = end?.message ? ` (message ${formatCount(end.message)})` : "";
  const ending = end
    ? `at cycle ${formatCount(end.cycle)} ${LOSSES[end.rule]}${where}`
    : "it stays to the end";
  return `visible in cycles ${listOf(named)}; ${ending}`;
}
