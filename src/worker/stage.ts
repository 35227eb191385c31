import { entriesByMessage } from "../analysis/fate";
import type { Entry } from "../engine/lifetimes";
import { stepAt, type Replay } from "../engine/replay";
import type { AgentRun, Session } from "../session/session";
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
}

/** Everything on screen at one cycle. */
export interface Stage {
  readonly session: Session;
  readonly cycle: Cycle;
  readonly lanes: readonly Lane[];
}

export function stageAt(session: Session, runs: readonly AgentRun[], cycleNumber: number): Stage {
  const { cycles } = session.transcript;
  const cycle = cycles[Math.max(Math.min(cycleNumber, cycles.length), 1) - 1];
  if (!cycle) throw new Error("The transcript has no cycles.");
  const lanes = runs.map(({ name, replay }) => ({
    name,
    replay,
    step: stepAt(replay.agent, cycle.number),
    isCalling: replay.agent.name === cycle.agent,
    entries: entriesByMessage(replay),
  }));
  return { session, cycle, lanes };
}
