/**
 * Lost then needed: replies that use a value which only removed content held, or that repeat a call
 * whose result was removed. It is a heuristic. The recorded agent did see that content, and one under
 * this policy might have managed without it, or fetched it again.
 */
import { rememberWeakly } from "../base/remember";
import type { Change, Entry } from "../engine/lifetimes";
import type { Replay } from "../engine/replay";
import { changesAt, isInView } from "../engine/view";
import type { Sizes } from "../tokens/sizes";
import { isCall, type Part } from "../transcript/parts";
import { resultOf, type Message } from "../transcript/transcript";
import { entriesByMessage } from "./fate";
import { valuesOf } from "./values";

export interface Loss {
  kind: "value" | "repeat";
  /** The value, or the tool that was called again. */
  what: string;
  cycle: number;
  /** The numbers of the reply that needed it, and of the last message that had it. */
  neededIn: number;
  lostFrom: number;
}

/** Something that a reply uses, with the messages that hold it: the first `count` of `holders` came earlier. */
interface Need {
  kind: Loss["kind"];
  what: string;
  holders: readonly number[];
  count: number;
}

/** The same for every policy, so a search over policies works it out once. */
const needsByReply = rememberWeakly((messages: readonly Message[]) => {
  const holders = new Map<string, number[]>();
  const needs = new Map<Message | undefined, Need[]>();
  const hold = (key: string, index: number) =>
    holders.get(key)?.push(index) ?? holders.set(key, [index]);
  const need = (kind: Need["kind"], what: string, key: string): Need[] => {
    const found = holders.get(key);
    return found ? [{ kind, what, holders: found, count: found.length }] : [];
  };
  for (const message of messages) {
    const values = [...new Set(message.parts.flatMap((part) => [...valuesOf(part).keys()]))];
    if (message.role === "assistant") {
      const repeats = message.parts
        .filter(isCall)
        .flatMap(({ tool, args }) => need("repeat", tool, `${tool} ${args}`));
      needs.set(message, [...values.flatMap((value) => need("value", value, value)), ...repeats]);
    }
    for (const value of values) hold(value, message.index);
    const { call } = resultOf(message) ?? {};
    if (call) hold(`${call.tool} ${call.args}`, message.index);
  }
  return needs;
});

function holdsAfter(part: Part, change: Change | undefined, value: string, sizes: Sizes): boolean {
  if (!change) return valuesOf(part).has(value);
  const { shaped, limitTokens } = change;
  if (!shaped || !valuesOf(shaped).has(value)) return false;
  if (!limitTokens || shaped.kind !== "result") return true;
  return sizes.cap(shaped, limitTokens).some((piece) => valuesOf(piece).has(value));
}

/** At most one for each reply. There are none under `full`. */
export function lostThenNeeded(replay: Replay): Loss[] {
  const { agent, messages, outcomes, sizes } = replay;
  const needs = needsByReply(messages);
  const entries = entriesByMessage(replay);
  const losses: Loss[] = [];
  let summary = "";

  agent.cycles.forEach(({ reply, number }, step) => {
    summary = outcomes[step]?.summary?.text ?? summary;
    const had = (entry: Entry, { kind, what }: Need) =>
      kind === "repeat"
        ? entry.message.role === "tool"
        : entry.message.parts.some((part) => valuesOf(part).has(what));
    const has = (entry: Entry, { kind, what }: Need) => {
      if (!isInView(entry.unit, step)) return false;
      const changes = changesAt(entry, step);
      if (kind === "repeat") return !changes.some(({ rule }) => rule === "trim");
      return entry.message.parts.some((part) =>
        holdsAfter(
          part,
          changes.findLast((change) => change.part === part),
          what,
          sizes,
        ),
      );
    };

    for (const need of needs.get(reply) ?? []) {
      let lostFrom: number | undefined;
      let at = need.count - 1;
      for (; at >= 0; at--) {
        const entry = entries[need.holders[at] ?? -1];
        if (!entry || entry.unit.from > step || !had(entry, need)) continue;
        // What the run itself abandoned is no loss of the policy's.
        if (entry.unit.departure === "rewound" && entry.unit.until <= step) continue;
        if (has(entry, need)) break;
        lostFrom ??= entry.source?.index;
      }
      if (
        at >= 0 ||
        lostFrom === undefined ||
        (need.kind === "value" && summary.includes(need.what))
      )
        continue;
      losses.push({
        kind: need.kind,
        what: need.what,
        cycle: number,
        neededIn: (reply?.index ?? 0) + 1,
        lostFrom: lostFrom + 1,
      });
      break;
    }
  });
  return losses;
}

export function describeLoss({ kind, what }: Loss): string {
  return kind === "value"
    ? `uses ${what}, which it can no longer see`
    : `calls ${what} again, having lost the result`;
}
