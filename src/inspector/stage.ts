import { entriesByMessage } from "../analysis/fate";
import { rememberWeakly } from "../base/remember";
import { NEVER, type Entry } from "../engine/steps";
import { stepAt } from "../engine/view";
import type { Replay } from "../replay/replay";
import type { Session } from "../replay/session";
import type { Cycle } from "../transcript/transcript";

/** One column at one cycle: its agent's latest view. */
export interface Lane {
  readonly name: string;
  readonly replay: Replay;
  /** -1 before the agent's first call. */
  readonly step: number;
  /** Whether this cycle is the agent's own call. */
  readonly isCalling: boolean;
  readonly entries: readonly (Entry | undefined)[];
  /** The steps of their units, which a walk of the whole run reads faster from here. `NEVER` where there is no entry. */
  readonly from: Int32Array;
  readonly until: Int32Array;
}

/** Everything on screen at one cycle. */
export interface Stage {
  readonly session: Session;
  readonly cycle: Cycle;
  readonly lanes: readonly Lane[];
  /** Rows are shown before their tokens have been counted. */
  readonly isCounted: boolean;
}

export function stageAt(
  session: Session,
  replays: readonly Replay[],
  cycleNumber: number,
  isCounted: boolean,
): Stage {
  const { cycles } = session.transcript;
  const cycle = cycles[Math.max(Math.min(cycleNumber, cycles.length), 1) - 1];
  if (!cycle) throw new Error("The transcript has no cycles.");
  const lanes = replays.map((replay) => ({
    name: replay.name,
    replay,
    step: stepAt(replay.agent, cycle.number),
    isCalling: replay.agent.name === cycle.agent,
    ...entriesOf(replay),
  }));
  return { session, cycle, lanes, isCounted };
}

const entriesOf = rememberWeakly((replay: Replay) => {
  const entries = entriesByMessage(replay);
  const from = new Int32Array(entries.length).fill(NEVER);
  const until = from.slice();
  entries.forEach((entry, index) => {
    if (entry) [from[index], until[index]] = [entry.unit.from, entry.unit.until];
  });
  return { entries, from, until };
});
