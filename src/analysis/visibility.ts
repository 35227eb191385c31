/** When an agent could see some text, and what took it away. */
import { formatCount, listOf } from "../base/wording";
import { REPLACED, type Change, type ChangeKind, type Entry, type Reason } from "../engine/steps";
import type { Replay } from "../replay/replay";
import { messageAt } from "../engine/view";
import type { Transcript } from "../transcript/transcript";
import { exactly, type Finder } from "./finder";

/** An unbroken stretch of the agent's calls. */
export interface Sighting {
  /** Cycles, both included. */
  from: number;
  to: number;
  /** What ended it, at which cycle and in which message. Absent if it lasts to the end. */
  end?: { rule: string; loss: string; cycle: number; message?: number };
}

/** Plain text is looked for exactly. */
export function sightingsOf(
  sought: string | Finder,
  { history, outcomes, agent, sizes }: Replay,
): Sighting[] {
  const { inText, inPart, inMessage, inTools } =
    typeof sought === "string" ? exactly(sought) : sought;
  const spans: { from: number; until: number; reason: Reason<string>; entry?: Entry }[] = [];

  // Many changes share a kind, and the text that it puts in is the same for all of them.
  const adding = new Map<ChangeKind, boolean>();
  function adds({ kind, part }: Change): boolean {
    if (!adding.has(kind)) {
      const sent = kind.apply(part, sizes);
      adding.set(kind, sent !== undefined && inPart(sent));
    }
    return adding.get(kind) === true;
  }

  for (const entry of history.sent.concat(history.inserted.flatMap(({ entries }) => entries))) {
    const { unit, changes, message } = entry;
    const heldAtFirst = inMessage(message);
    if (!heldAtFirst && !changes.some(adds)) continue;
    const ends = [
      ...changes,
      { step: Math.min(unit.until, outcomes.length), kind: unit.removal ?? REPLACED },
    ];
    ends.forEach(({ step: until, kind: reason }, at) => {
      const from = ends[at - 1]?.step ?? unit.from;
      if (until > from && (at === 0 ? heldAtFirst : inMessage(messageAt(entry, from, sizes))))
        spans.push({ from, until, reason, entry });
    });
  }
  outcomes.forEach(({ call }, step) => {
    const retrieved = agent.cycles[step]?.sent?.retrieved;
    if ((call.tools.length > 0 && inTools(call.tools)) || (retrieved && inText(retrieved)))
      spans.push({ from: step, until: step + 1, reason: REPLACED });
  });

  const merged: typeof spans = [];
  for (const span of spans.sort((a, b) => a.from - b.from)) {
    const last = merged.at(-1);
    if (!last || span.from > last.until) merged.push(span);
    else if (span.until > last.until) merged[merged.length - 1] = { ...span, from: last.from };
  }
  const cycle = (step: number) => agent.cycles[step]?.number ?? 0;
  return merged.map(({ from, until, reason, entry }) => ({
    from: cycle(from),
    to: cycle(until - 1),
    end:
      until < outcomes.length
        ? {
            rule: reason.name,
            loss: reason.loss,
            cycle: cycle(until),
            message: entry?.source && entry.source.index + 1,
          }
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

function describeEnd({ cycle, loss, message }: Required<Sighting>["end"]): string {
  const where = message ? ` (message ${formatCount(message)})` : "";
  return `at cycle ${formatCount(cycle)} ${loss}${where}`;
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
