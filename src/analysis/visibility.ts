/** When an agent could see some text, and what took it away. */
import { formatCount, listOf } from "../base/wording";
import type { ChangeRule, Departure, Entry } from "../engine/lifetimes";
import type { Replay } from "../engine/replay";
import { messageAt } from "../engine/view";
import type { Transcript } from "../transcript/transcript";
import { exactly, type Finder } from "./finder";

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

/** Plain text is looked for exactly. */
export function sightingsOf(
  sought: string | Finder,
  { history, outcomes, agent, sizes }: Replay,
): Sighting[] {
  const { inText, inMessage, inTools } = typeof sought === "string" ? exactly(sought) : sought;
  const spans: { from: number; until: number; rule: Loss; entry?: Entry }[] = [];

  for (const entry of [...history.sent, ...history.inserted.flatMap(({ entries }) => entries)]) {
    const { unit, changes, message, source } = entry;
    const heldAtFirst = inMessage(message);
    const ends = [
      ...changes,
      {
        step: Math.min(unit.until, outcomes.length),
        rule: source ? unit.departure : ("replaced" as const),
      },
    ];
    ends.forEach(({ step: until, rule }, at) => {
      const from = ends[at - 1]?.step ?? unit.from;
      if (until > from && (at === 0 ? heldAtFirst : inMessage(messageAt(entry, from, sizes))))
        spans.push({ from, until, rule, entry });
    });
  }
  outcomes.forEach(({ call }, step) => {
    if (inTools(call.tools) || inText(agent.cycles[step]?.sent?.retrieved ?? ""))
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

/** Where a log holds some text, whether or not any agent was sent it. */
export interface Occurrences {
  /** Indexes of messages. */
  messages: number[];
  inTools: boolean;
}

export function occurrencesOf(
  finder: Finder,
  { messages, agents, cycles }: Transcript,
): Occurrences {
  return {
    messages: messages.filter(finder.inMessage).map(({ index }) => index),
    inTools: [...agents, ...cycles].some(({ tools }) => tools && finder.inTools(tools)),
  };
}

/** Why an agent has no sightings. */
export function describeAbsence({ messages: [first], inTools }: Occurrences): string {
  if (first === undefined && !inTools) return "not in this log";
  const place = first === undefined ? "a tool's definition" : `message ${formatCount(first + 1)}`;
  return `never sent, though the log has it in ${place}`;
}

export function describeSightings(sightings: readonly Sighting[]): string {
  const last = sightings.at(-1);
  if (!last) return "never visible";
  const ending = last.end ? describeEnd(last.end) : "it stays to the end";
  return `visible in cycles ${describeRanges(sightings)}; ${ending}`;
}

/** The answer for the agent's latest view at one cycle, and then for the whole run. */
export function describeSightingsAt(sightings: readonly Sighting[], cycle: number): string {
  const latest = sightings.findLast(({ from }) => from <= cycle);
  const now = `cycle ${formatCount(cycle)}`;
  const answer = !latest
    ? `not sent yet at ${now}`
    : latest.end && latest.end.cycle <= cycle
      ? `not in view at ${now}: ${describeEnd(latest.end)}`
      : `in view at ${now}`;
  return `${answer}. Visible in cycles ${describeRanges(sightings)}`;
}

function describeEnd({ cycle, rule, message }: Required<Sighting>["end"]): string {
  const where = message ? ` (message ${formatCount(message)})` : "";
  return `at cycle ${formatCount(cycle)} ${LOSSES[rule]}${where}`;
}

const MOST_RANGES_NAMED = 4;

function describeRanges(sightings: readonly Sighting[]): string {
  const ranges = sightings.map(({ from, to }) =>
    from === to ? formatCount(from) : `${formatCount(from)}–${formatCount(to)}`,
  );
  if (ranges.length <= MOST_RANGES_NAMED) return listOf(ranges);
  const named = ranges.slice(0, MOST_RANGES_NAMED - 1);
  return listOf([...named, `${ranges.length - named.length} more stretches`]);
}
