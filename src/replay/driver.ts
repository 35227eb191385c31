/** Steps the engine through one agent's calls, whether they come from a log, a recording or a live run. */
import { arrayOf } from "../base/array";
import { isShallowEqual } from "../base/equal";
import { rememberWeakly } from "../base/remember";
import { lastIndexWhere } from "../base/search";
import { admissionsOf, type Admission } from "../engine/admit";
import { Engine } from "../engine/engine";
import type { Plan } from "../engine/plan";
import type { Call, Outcome, Steps, SummaryRequest } from "../engine/steps";
import type { Settings } from "../policy/presets";
import { extractiveSummary } from "../summary/extractive";
import type { Agent, Message, Summary } from "../transcript/transcript";

/** What there is to replay so far. */
export interface Script extends Omit<Steps, "history" | "outcomes"> {
  readonly callAt: (step: number) => Call;
  /** Without it, summaries are extractive. */
  readonly findSummary?: (request: SummaryRequest, step: number) => Summary | undefined;
}

/** A log that grows may still change this many steps: a pending call, and calls whose usage is to come. */
const OPEN_STEPS = 3;

export class Driver {
  private engine: Engine;
  private outcomes = arrayOf<Outcome>();
  /** How many of the script's messages the engine has been given. */
  private admitted = 0;
  private messagesBefore: (step: number) => number;
  private admissions: { settings: Settings; at: (at: number) => Admission } | undefined;
  /** The step that the engine can be taken back to. */
  private mark: number | undefined;

  constructor(private script: Script) {
    this.engine = new Engine(script.settings, script.sizes);
    this.messagesBefore = intakeOf(script.messages)(script.agent);
  }

  /** The step to be planned next. */
  get step(): number {
    return this.outcomes.length;
  }

  get steps(): Steps {
    const { agent, messages, settings, sizes } = this.script;
    return {
      agent,
      messages,
      settings,
      sizes,
      history: this.engine.history,
      outcomes: this.outcomes,
    };
  }

  /** Takes the run as it stands now. Only its last few steps are made again, unless earlier ones differ. */
  resume(script: Script): this {
    const { mark } = this;
    const holds = mark !== undefined && this.holdsUpTo(mark, script);
    if (holds) this.engine.undo(script.sizes);
    else this.engine = new Engine(script.settings, script.sizes);
    this.outcomes = holds ? this.outcomes.slice(0, mark) : arrayOf();
    return this.extend(script);
  }

  /** Takes a script that only adds calls to those made, as a live run's does. */
  extend(script: Script): this {
    this.engine.settle();
    this.script = script;
    this.messagesBefore = intakeOf(script.messages)(script.agent);
    this.admitted = this.messagesBefore(this.step);
    this.admissions = this.mark = undefined;
    return this;
  }

  /** Makes all the steps that are left. */
  finish(): Steps {
    const { findSummary, sizes } = this.script;
    for (let plan; (plan = this.plan());) {
      const request = plan.summary;
      this.commit(
        plan,
        request && (findSummary?.(request, this.step) ?? extractiveSummary(request, sizes)),
      );
    }
    return this.steps;
  }

  /** Plans a step for `commit`, so that a caller can take its time over a summary. Returns nothing after the last. */
  plan(): Plan | undefined {
    const { engine, step } = this;
    const { agent, messages, sizes, callAt } = this.script;
    if (step >= agent.cycles.length) return undefined;
    if (step === agent.cycles.length - OPEN_STEPS) {
      this.mark = step;
      engine.mark();
    }

    const call = callAt(step);
    const { settings } = call;
    engine.configure(call);
    if (this.admissions?.settings !== settings)
      this.admissions = { settings, at: admissionsOf(agent.name, messages, settings, sizes) };
    // The first reply to come answers the call before, and those that follow a partial rewind are copies.
    let [isAnswer, catchesUp] = [step > 0, call.catchesUp];
    for (const end = this.messagesBefore(step + 1); this.admitted < end; this.admitted++) {
      const message = messages[this.admitted] as Message;
      if (catchesUp && message.role === "assistant" && message.author === agent.name) {
        if (!isAnswer) this.catchUp(call);
        isAnswer = false;
      }
      if (catchesUp && message.rewindsTo !== undefined)
        [isAnswer, catchesUp] = [false, !message.rewindsTo];
      engine.admit(message, this.admissions.at(this.admitted));
    }
    return engine.plan(call);
  }

  commit(plan: Plan, summary: Summary | undefined): void {
    this.outcomes.push(this.engine.commit(plan, summary));
  }

  /** Does what a call would have done before a reply of a stored history. */
  private catchUp(call: Call): void {
    const { engine } = this;
    const last = engine.history.unsent.findLast(({ role }) => role !== "system");
    if (!last || last.role === "assistant") return;
    const plan = engine.plan(call, true);
    engine.commit(plan, plan.summary && extractiveSummary(plan.summary, this.script.sizes));
  }

  /** Whether the engine would be told just what it was told before the mark. */
  private holdsUpTo(mark: number, next: Script): boolean {
    const { script, outcomes } = this;
    const count = this.messagesBefore(mark);
    const nextCount = intakeOf(next.messages)(next.agent)(mark);
    if (next.sizes.scale !== script.sizes.scale || nextCount !== count) return false;
    for (let step = 0; step < mark; step++) {
      const isAtSamePlace =
        next.agent.cycles[step]?.messagesBefore === script.agent.cycles[step]?.messagesBefore;
      if (!isAtSamePlace || !isShallowEqual(next.callAt(step), outcomes[step]?.call)) return false;
    }
    for (let at = 0; at < count; at++) {
      const message = next.messages[at];
      if (!message || message !== script.messages[at]) return false;
      if (
        next.sizes !== script.sizes &&
        next.sizes.message(message) !== script.sizes.message(message)
      )
        return false;
    }
    return true;
  }
}

/** How many of its messages the steps before each one take in. No policy changes that. */
const intakeOf = rememberWeakly((messages: readonly Message[]) =>
  rememberWeakly(({ cycles }: Agent) => {
    const known = [0];
    return (step: number) =>
      (known[step] ??= countBefore(cycles[step - 1]?.messagesBefore ?? 0, messages));
  }),
);

/** Where the agent may see every message, its list is the transcript's. */
const countBefore = (end: number, messages: readonly Message[]) =>
  messages[end - 1]?.index === end - 1
    ? end
    : lastIndexWhere(messages, ({ index }) => index < end) + 1;
