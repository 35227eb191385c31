/**
 * What a policy costs the agent: replies that rest on something which the recorded view held and this
 * one does not. An agent under the policy might have managed without it, or fetched it again.
 */
import { sumOf } from "../../base/collections";
import { rememberWeakly } from "../../base/remember";
import type { Entry } from "../../engine/steps";
import { changesAt, isInView, messageAt } from "../../engine/view";
import type { Replay } from "../../replay/replay";
import { entryFinder } from "../fate";
import type { Loss } from "./lost";
import { isIn, needsByReply, quotesByReply, type Need } from "./needs";

interface Harm {
  /** One for each blind edit, and one for each other reply that uses a lost value. */
  readonly losses: Loss[];
  /** Calls that quote text which the recorded view held. */
  readonly edits: number;
  readonly blindEdits: number;
}

export const harmOf = rememberWeakly((replay: Replay): Harm => {
  const { losses, edits } = judge(replay, replay.recorded, needsByReply(replay.messages));
  return { losses, edits: edits.length, blindEdits: edits.filter(({ isBlind }) => isBlind).length };
});

/** Only the edits, which are far quicker to find than the lost values. */
export const editsOf = (replay: Replay, recorded = replay.recorded) =>
  judge(replay, recorded, quotesByReply(replay.messages)).edits;

function judge(replay: Replay, recorded: Replay, needs: ReturnType<typeof needsByReply>) {
  const losses: Loss[] = [];
  const edits: { step: number; isBlind: boolean }[] = [];
  let summary = "";

  replay.agent.cycles.forEach(({ reply, number: cycle }, step) => {
    summary = replay.outcomes[step]?.summary?.text ?? summary;
    const used = needs.get(reply);
    if (!reply || !used) return;
    // A bound value is put in for the agent, so it need not see one. It may also be a secret.
    const { shape } = replay.outcomes[step]?.call ?? {};
    const isBound = (need: Need) => shape && !reply.parts.some((part) => isIn(shape(part), need));
    /** Notes the first of these that is lost, and says whether one is. */
    const loses = (kind: Loss["kind"], candidates: readonly Need[]) =>
      candidates.some((need) => {
        const isSeen = holderOf(need, replay, step) ?? summary.includes(need.text);
        const held = !isSeen && !isBound(need) && holderOf(need, recorded, step);
        const neededIn = reply.index + 1;
        if (held) losses.push({ kind, what: need.text, cycle, neededIn, lostFrom: held.index + 1 });
        return held;
      });

    const made = used.quotes.filter((lines) =>
      lines.some((line) => holderOf(line, recorded, step)),
    );
    const blind = made.filter((lines) => loses("edit", lines));
    for (const lines of made) edits.push({ step, isBlind: blind.includes(lines) });
    if (blind.length === 0) loses("value", used.values);
  });
  return { losses, edits };
}

/** The harm to several agents together. */
export function totalHarm(replays: readonly Replay[]): Harm {
  const harms = replays.map(harmOf);
  return {
    losses: harms.flatMap(({ losses }) => losses),
    edits: sumOf(harms, ({ edits }) => edits),
    blindEdits: sumOf(harms, ({ blindEdits }) => blindEdits),
  };
}

/** The newest message in this step's view that still has what is needed. */
function holderOf(need: Need, replay: Replay, step: number): Entry | undefined {
  const entryOf = entryFinder(replay);
  for (let at = need.count - 1; at >= 0; at--) {
    const entry = entryOf(need.holders[at] ?? -1);
    if (!entry || !isInView(entry.unit, step)) continue;
    const isWhole = entry.message === entry.source && changesAt(entry, step).length === 0;
    if (isWhole || messageAt(entry, step, replay.sizes).parts.some((part) => isIn(part, need)))
      return entry;
  }
  return undefined;
}
