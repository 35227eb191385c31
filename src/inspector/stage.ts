import { entryFinder } from "../analysis/fate";
import { once } from "../base/remember";
import type { Entry } from "../engine/steps";
import { stepAt } from "../engine/view";
import type { Replay } from "../replay/replay";
import type { Session } from "../replay/session";
import type { Cycle } from "../transcript/transcript";
import { takeCensus, type Census } from "./census";

/** One column at one cycle: its agent's latest view. */
export interface Lane {
  readonly name: string;
  readonly replay: Replay;
  /** -1 before the agent's first call. */
  readonly step: number;
  /** Whether this cycle is the agent's own call. */
  readonly isCalling: boolean;
  /** The entry for the message with this index. */
  readonly entryOf: (index: number) => Entry | undefined;
  readonly census: () => Census;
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
  const { cycles, messages } = session.transcript;
  const cycle = cycles[Math.max(Math.min(cycleNumber, cycles.length), 1) - 1];
  if (!cycle) throw new Error("The transcript has no cycles.");
  const lanes = replays.map((replay): Lane => {
    const step = stepAt(replay.agent, cycle.number);
    const isCalling = replay.agent.name === cycle.agent;
    const census = once(() => takeCensus(replay.history, step, isCalling, messages.length));
    return { name: replay.name, replay, step, isCalling, entryOf: entryFinder(replay), census };
  });
  return { session, cycle, lanes, isCounted };
}
