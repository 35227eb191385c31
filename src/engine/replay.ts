import { lastIndexWhere } from "../base/search";
import type { Settings } from "../policy/presets";
import type { Sizes } from "../tokens/sizes";
import type { Agent, Cycle, Message, Summary } from "../transcript/transcript";
import { sightsOf, type Sight } from "./admit";
import { AgentContext, type Outcome } from "./context";
import type { SummaryRequest } from "./fold";
import type { Call, Plan } from "./plan";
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
  const run = new Replayer(input);
  for (let plan; (plan = run.plan());)
    run.commit(plan, plan.summary && input.summarise(plan.summary, run.step));
  return run.result;
}

/** A replay one step at a time, so that a caller can take its time over a summary. */
export class Replayer {
  private readonly context: AgentContext;
  private readonly outcomes: Outcome[] = [];
  private seen: { settings: Settings; sights: readonly Sight[]; next: number } | undefined;

  constructor(private readonly input: ReplayInput) {
    this.context = new AgentContext(input.agent.name, input.settings, input.sizes);
  }

  get step(): number {
    return this.outcomes.length;
  }

  get result(): Replay {
    const { context, outcomes } = this;
    return { ...this.input, context, history: context.history, outcomes };
  }

  /** Undefined after the last step. */
  plan(): Plan | undefined {
    const { context, step } = this;
    const { agent, messages, sizes, callAt } = this.input;
    const cycle = agent.cycles[step];
    if (!cycle) return undefined;
    const call = callAt(cycle, step);
    const { settings } = call;
    context.configure(settings);
    if (this.seen?.settings !== settings) {
      const sights = sightsOf(agent.name, messages, settings, sizes);
      const admitted = agent.cycles[step - 1]?.messagesBefore ?? 0;
      this.seen = {
        settings,
        sights,
        next: lastIndexWhere(sights, ({ index }) => index < admitted) + 1,
      };
    }
    const { seen } = this;
    for (
      let sight;
      (sight = seen.sights[seen.next]) && sight.index < cycle.messagesBefore;
      seen.next++
    )
      context.see(sight);
    return context.plan(call);
  }

  commit(plan: Plan, summary: Summary | undefined): void {
    this.outcomes.push(this.context.commit(plan, summary));
  }
}

/** The agent's last step at or before this cycle, or -1 before its first. */
export function stepAt({ cycles }: Agent, cycle: number): number {
  return lastIndexWhere(cycles, ({ number }) => number <= cycle);
}
