/** What a summary replaced and does not mention. */
import { excerpt } from "../../base/wording";
import type { Replay } from "../../replay/replay";
import type { Shape } from "../../tools/shape";
import { joinText } from "../../transcript/parts";
import { resultOf, type Message } from "../../transcript/transcript";
import { ownCompactionsIn } from "../reports/digest";
import { valuesOf } from "./values";

interface Forgotten {
  typed: string[];
  files: string[];
  identifiers: string[];
}

/** A typed message counts as mentioned if the summary quotes this much of its start. */
const QUOTED_CHARACTERS = 40;

const plain = (text: string) =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();

/** Values count if a person or the agent wrote them. Results list far too many that never mattered. */
function forgottenBy(summary: string, messages: readonly Message[], shape?: Shape): Forgotten {
  // What the policy binds is not for a summary to keep, and may be a secret.
  const replaced = shape
    ? messages.map((each) => ({ ...each, parts: each.parts.map(shape) }))
    : messages;
  const quoted = ` ${plain(summary)}`;
  const typed = replaced.filter(({ typed }) => typed).map(({ parts }) => joinText(parts).trim());
  const written = replaced.filter(
    (message) => message.typed || (message.role === "assistant" && !resultOf(message)),
  );
  const said = written.flatMap(({ parts }) => parts).filter(({ kind }) => kind !== "reasoning");
  const values = new Map(said.flatMap((part) => [...valuesOf(part)]));
  const missing = [...values].filter(([value]) => !summary.includes(value));
  const ofKind = (...kinds: string[]) =>
    missing.filter(([, kind]) => kinds.includes(kind)).map(([value]) => value);
  return {
    typed: typed.filter(
      (text) => text && !quoted.includes(` ${plain(text).slice(0, QUOTED_CHARACTERS)}`),
    ),
    files: ofKind("file"),
    identifiers: ofKind("id", "url"),
  };
}

/** What one of the log's own compactions replaced: all since the one before it. */
export function forgottenByCompaction(
  compaction: Message,
  messages: readonly Message[],
  shape?: Shape,
): Forgotten {
  const thread = messages.filter(({ audience }) => audience?.[0] === compaction.audience?.[0]);
  // A compaction may put in several messages.
  let start = thread.indexOf(compaction);
  let end = start;
  while (thread[start - 1]?.compaction) start--;
  while (thread[end]?.compaction) end++;
  const earlier = thread.slice(0, start);
  return forgottenBy(
    joinText(thread.slice(start, end).flatMap(({ parts }) => parts)),
    earlier.slice(earlier.findLastIndex((message) => message.compaction) + 1),
    shape,
  );
}

/** What the summary written at `step` forgot, of all that was summarised from step `since` on. */
export function forgottenAt({ history, outcomes }: Replay, step: number, since = 0): Forgotten {
  const summarised = history.sent.filter(
    ({ unit, repair }) =>
      unit.removal?.fate === "summarised" && unit.until >= since && unit.until <= step && !repair,
  );
  return forgottenBy(
    outcomes[step]?.summary?.text ?? "",
    summarised.flatMap(({ source }) => source ?? []),
    outcomes[step]?.call.shape,
  );
}

/** Every summary in an agent's run, the log's and ours. */
export function compactionsOf(replay: Replay): (Forgotten & { cycle: number; origin: string })[] {
  const { agent, messages, outcomes } = replay;
  const cycleAfter = ({ index }: Message) =>
    agent.cycles.find(({ messagesBefore }) => messagesBefore > index)?.number ?? 0;
  const recorded = ownCompactionsIn(messages).map((message) => ({
    cycle: cycleAfter(message),
    origin: "recorded",
    ...forgottenByCompaction(message, messages, outcomes.at(-1)?.call.shape),
  }));
  const ours = outcomes.flatMap(({ summary }, step) => {
    if (!summary) return [];
    const cycle = agent.cycles[step]?.number ?? 0;
    return { cycle, origin: summary.origin, ...forgottenAt(replay, step, step) };
  });
  return [...recorded, ...ours];
}

/** Ready to paste into a prompt or an instructions file. Empty if nothing was forgotten. */
export function forgottenText({ typed, files, identifiers }: Forgotten): string {
  const sections = [
    typed.length > 0 &&
      `I said earlier:\n${typed.map((text) => `- ${excerpt(text, 2000)}`).join("\n")}`,
    files.length > 0 && `Files that came up: ${files.join(", ")}`,
    identifiers.length > 0 && `Identifiers that came up: ${identifiers.join(", ")}`,
  ];
  return sections.filter(Boolean).join("\n\n");
}
