import { lastIndexWhere } from "../base/search";
import type { Settings } from "../policy/presets";
import type { Sizes } from "../tokens/sizes";
import type { Agent, Cycle, Message, Summary } from "../transcript/transcript";
import { AgentContext, type Outcome } from "./context";
import type { SummaryRequest } from "./fold";
import type { Call } from "./plan";
import type { History } from "./history";

export interface ReplayInput {
  readonly agent: Agent;
  /** The transcript's messages in order. Those that the agent can never see may be left out. */
  readonly messages: readonly Message[];
  /** Those of the last call, should they differ between calls. */
  readonly settings: Settings;
  readonly sizes: Sizes;
  readonly callAt: (cycle: Cycle, step: number) => Call;
  readonly summarise: (request: SummaryRequest, step: number) => Summary;
}

/** One agent's run under one policy. Step n is the call in `agent.cycles[n]`. */
export interface Replay extends ReplayInput {
  /** The state after the last call, from which a live agent resumes. */
  readonly context: AgentContext;
  readonly history: History;
  readonly outcomes: readonly Outcome[];
}

export function replay(input: ReplayInput): Replay {
  const steps = replaying(input);
  let next = steps.next();
  while (!next.done) next = steps.next(input.summarise(...next.value));
  return next.value;
}

/** A replay that pauses for each summary, so that a caller can take its time over them. */
export function* replaying(
  input: ReplayInput,
): Generator<[SummaryRequest, step: number], Replay, Summary> {
  const { agent, messages, settings, sizes, callAt } = input;
  const context = new AgentContext(agent.name, settings, sizes);
  const outcomes: Outcome[] = [];
  let next = 0;
  for (let step = 0, cycle; (cycle = agent.cycles[step]); step++) {
    const call = callAt(cycle, step);
    context.configure(call.settings);
    for (let message; (message = messages[next]) && message.index < cycle.messagesBefore; next++) {
      context.admit(message);
    }
    const plan = context.plan(call);
    outcomes.push(context.commit(plan, plan.summary && (yield [plan.summary, step])));
  }
  return { ...input, context, history: context.history, outcomes };
}

/** The agent's last step at or before this cycle, or -1 before its first. */
export function stepAt({ cycles }: Agent, cycle: number): number {
  return lastIndexWhere(cycles, ({ number }) => number <= cycle);
}
