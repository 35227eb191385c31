import { entryTableOf, type EntryTable } from "../analysis/fate";
import { stepAt } from "../engine/view";
import type { Replay } from "../replay/replay";
import type { Session } from "../replay/session";
import type { Cycle } from "../transcript/transcript";

/** One column at one cycle: its agent's latest view. */
export interface Lane extends EntryTable {
  readonly name: string;
  readonly replay: Replay;
  /** -1 before the agent's first call. */
  readonly step: number;
  /** Whether this cycle is the agent's own call. */
  readonly isCalling: boolean;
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
    ...entryTableOf(replay),
  }));
  return { session, cycle, lanes, isCounted };
}
