import type { Summary } from "../transcript/transcript";
import type { OpenHistory } from "./history";
import type { Plan } from "./plan";
import type { Entry, Outcome, TokensByCategory } from "./steps";

/** What a step did to the history. */
export interface Effects extends Pick<Outcome, "trimmedNow" | "removedTokens"> {
  readonly summary: Summary | undefined;
  readonly nextToChange: Entry | undefined;
}

/** The figures of a view, once its plan has been carried out. */
export class StepOutcome implements Outcome {
  readonly call;
  readonly tokens;
  readonly tokensSent;
  readonly tokensPassed;
  readonly byCategory;
  readonly budgetTokens;
  readonly trimmed;
  readonly removed;
  readonly trimmedNow;
  readonly removedNow;
  readonly removedTokens;
  readonly summary;
  readonly lowOutOfReach;
  readonly overBudget;
  readonly overflow;
  readonly explainWait;
  readonly cutAt;
  readonly newestTrimmed;
  readonly nextToChange;
  readonly last;

  /** What `passed` did is seen only in the view of its step, so it counts as that step's doing. */
  constructor(plan: Plan, history: OpenHistory, effects: Effects, passed: Outcome | undefined) {
    const { call, previous, isPass } = plan;
    const byCategory = new CategoryTokens(history, plan);
    const inserted = (history.opening?.tokens ?? 0) + byCategory.summary;
    const tokens = history.tokens + call.requestTokens + byCategory.hidden + inserted;
    this.call = call;
    this.tokens = tokens;
    this.tokensSent = (previous?.tokensSent ?? 0) + (isPass ? 0 : tokens);
    this.tokensPassed = (previous?.tokensPassed ?? 0) + (isPass ? tokens : 0);
    this.byCategory = byCategory;
    this.budgetTokens = plan.budgetTokens;
    this.trimmed = history.trimmedResults;
    this.removed = history.removedMessages;
    this.trimmedNow = (passed?.trimmedNow ?? 0) + effects.trimmedNow;
    this.removedNow = (passed?.removedNow ?? 0) + this.removed - (previous?.removed ?? 0);
    this.removedTokens = (passed?.removedTokens ?? 0) + effects.removedTokens;
    this.summary = effects.summary ?? passed?.summary;
    // Room is planned for the largest summary allowed, so a shorter one may reach the mark after all.
    this.lowOutOfReach = plan.lowOutOfReach && tokens > plan.lowTokens;
    this.overBudget = tokens > plan.budgetTokens;
    this.overflow = tokens > call.windowTokens;
    this.explainWait = plan.explainWait;
    this.cutAt = plan.cutAt;
    this.newestTrimmed = history.newestTrimmed;
    this.nextToChange = effects.nextToChange;
    this.last = history.newest?.entries.at(-1);
  }
}

class CategoryTokens implements TokensByCategory {
  readonly hidden;
  readonly system;
  readonly instructions;
  readonly injected;
  readonly summary;
  readonly user;
  readonly assistant;
  readonly trimmed;
  readonly results;

  constructor(history: OpenHistory, { call }: Plan) {
    const { bands } = history;
    this.hidden = history.hiddenAt(call);
    this.system = bands.system.tokens + call.requestTokens;
    this.instructions = bands.instructions.tokens;
    this.injected = bands.injected.tokens;
    this.summary = history.summary?.tokens ?? 0;
    this.user = bands.user.tokens + (history.opening?.tokens ?? 0);
    this.assistant = bands.assistant.tokens;
    this.trimmed = bands.trimmed.tokens;
    this.results = bands.results.tokens;
  }
}
