/** Why a message has its fate, in words that name the rule. */
import { formatCount } from "../base/wording";
import { seenFrom, viewpointOf, type Exclusion } from "../engine/admit";
import { NEVER } from "../engine/steps";
import { changesAt, isInView } from "../engine/view";
import type { Replay } from "../replay/replay";
import { resultOf, type Message } from "../transcript/transcript";
import { entryFinder } from "./fate";

const EXCLUSIONS: Record<Exclusion, string> = {
  elsewhere: "Never sent: it is not in this agent's thread.",
  compaction: "Not sent: this is the run's own compaction, and the policy decides instead.",
  rewrite: "As recorded, it is sent in place of an earlier result. A policy decides instead.",
  rewind: "Never sent: it only marks where the run was rewound.",
  others: "Never sent: it is another agent's, and the setting “others” leaves it out.",
  empty: "Never sent: it is empty.",
};

/** The whole life of a message in one agent's views, and why it is still whole at step `now`. */
export function explain(message: Message, replay: Replay, now: number): string {
  const entry = entryFinder(replay)(message.index);
  if (!entry) {
    const seen = seenFrom(viewpointOf(replay.agent.name, replay.settings), message);
    return typeof seen === "string"
      ? EXCLUSIONS[seen]
      : "Never sent: the agent made no call after it.";
  }
  const { unit, changes, protectedBy, protectedUntil } = entry;
  const cycle = (step: number) => formatCount(replay.agent.cycles[step]?.number ?? 0);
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
  const isWaiting =
    isInView(unit, now) && !changesAt(entry, now).some(({ kind }) => kind.fate === "trimmed");
  const { explainWait, call } = replay.outcomes[now] ?? {};
  const wait = isWaiting && now >= protectedUntil && explainWait?.(entry, now, call?.terms);
  if (wait) sentences.push(`At cycle ${cycle(now)} ${wait}.`);
  for (const { kind, step } of changes) sentences.push(kind.explain(cycle(step), entry));
  if (unit.removal && unit.until <= lastStep)
    sentences.push(unit.removal.explain(cycle(unit.until), entry));
  return [...new Set(sentences)].join(" ");
}
