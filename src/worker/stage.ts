import { entriesByMessage } from "../analysis/fate";
import type { Entry } from "../engine/lifetimes";
import { stepAt, type Replay } from "../engine/replay";
import type { AgentRun } from "../session/agent-run";
import type { Session } from "../session/session";
import type { Cycle } from "../transcript/transcript";

/** One column at one cycle: its agent's latest view. */
export interface Lane {
  readonly name: string;
  readonly run: AgentRun;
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
  /** Rows are shown before their tokens have been counted. */
  readonly isCounted: boolean;
}

export function stageAt(
  session: Session,
  runs: readonly AgentRun[],
  cycleNumber: number,
  isCounted: boolean,
): Stage {
  const { cycles } = session.transcript;
  const cycle = cycles[Math.max(Math.min(cycleNumber, cycles.length), 1) - 1];
  if (!cycle) throw new Error("The transcript has no cycles.");
  const lanes = runs.map((run) => ({
    run,
    name: run.name,
    replay: run.replay,
    step: stepAt(run.replay.agent, cycle.number),
    isCalling: run.replay.agent.name === cycle.agent,
    entries: entriesByMessage(run.replay),
  }));
  return { session, cycle, lanes, isCounted };
}
