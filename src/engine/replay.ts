import { lastIndexWhere } from "../base/search";
import type { Settings } from "../policy/presets";
import type { Sizes } from "../tokens/sizes";
import type { Agent, Cycle, Message } from "../transcript/transcript";
import { AgentContext, type Call, type Outcome } from "./context";
import type { History } from "./history";

export interface ReplayInput {
  readonly agent: Agent;
  /** The transcript's messages in order. Those that the agent can never see may be left out. */
  readonly messages: readonly Message[];
  readonly settings: Settings;
  readonly sizes: Sizes;
  readonly callAt: (cycle: Cycle, step: number) => Call;
}

/** One agent's run under one policy. Step n is the call in `agent.cycles[n]`. */
export interface Replay extends ReplayInput {
  readonly history: History;
  readonly outcomes: readonly Outcome[];
}

export function replay(input: ReplayInput): Replay {
  const { agent, messages, settings, sizes, callAt } = input;
  const context = new AgentContext(agent.name, settings, sizes);
  let next = 0;
  const outcomes = agent.cycles.map((cycle, step) => {
    for (let message; (message = messages[next]) && message.index < cycle.messagesBefore; next++) {
      context.admit(message);
    }
    return context.commit(context.plan(callAt(cycle, step)));
  });
  return { ...input, history: context.history, outcomes };
}

/** The agent's last step at or before this cycle, or -1 before its first. */
export function stepAt({ cycles }: Agent, cycle: number): number {
  return lastIndexWhere(cycles, ({ number }) => number <= cycle);
}
