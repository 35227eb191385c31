/**
 * Lost then needed: replies that use a value which only removed content held, or that repeat a call
 * whose result was removed. It is a heuristic. The recorded agent did see that content, and one under
 * this policy might have managed without it, or fetched it again.
 */
import type { Change, Entry } from "../../engine/steps";
import type { Replay } from "../../replay/replay";
import { changesAt, isInView } from "../../engine/view";
import type { Sizes } from "../../tokens/sizes";
import type { Part } from "../../transcript/parts";
import { entriesByMessage } from "../fate";
import { needsByReply, type Need } from "./needs";
import { valuesOf } from "./values";

export interface Loss {
  kind: Need["kind"];
  /** The value, or the tool that was called again. */
  what: string;
  cycle: number;
  /** The numbers of the reply that needed it, and of the last message that had it. */
  neededIn: number;
  lostFrom: number;
}

function holdsAfter(part: Part, change: Change | undefined, value: string, sizes: Sizes): boolean {
  const sent = change ? change.kind.apply(part, sizes) : part;
  return sent !== undefined && valuesOf(sent).has(value);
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
        : entry.message === entry.source ||
          entry.message.parts.some((part) => valuesOf(part).has(what));
    const has = (entry: Entry, { kind, what }: Need) => {
      if (!isInView(entry.unit, step)) return false;
      const changes = changesAt(entry, step);
      const isTrimmed = changes.some(({ kind }) => kind.fate === "trimmed");
      if (kind === "repeat" || isTrimmed || changes.length === 0) return !isTrimmed;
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
        if (entry.unit.removal?.fate === "rewound" && entry.unit.until <= step) continue;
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
