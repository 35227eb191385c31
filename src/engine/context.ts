import { isManaged, type Settings } from "../policy/presets";
import { budgetOf, markOf } from "../policy/resolve";
import type { Sizes } from "../tokens/sizes";
import type { Message } from "../transcript/transcript";
import { resultAsText, seenBy } from "./admit";
import { capOf, planCaps } from "./cap";
import { History } from "./history";
import {
  NEVER,
  totalSaved,
  type Change,
  type Entry,
  type TokensByCategory,
  type Unit,
} from "./lifetimes";
import { Protection } from "./protect";
import { Reasoning, type ReasoningKept } from "./reasoning";
import { needsOpening, opening, planAdditions, type Addition } from "./repair";
import { planRoll, type Roll } from "./roll";
import { Trimmer } from "./trim";

/** What the engine needs to know of one model call. */
export interface Call {
  readonly windowTokens: number;
  /** What the request costs before its first message. */
  readonly requestTokens: number;
  /** What the provider is sent that the transcript does not hold. */
  readonly hiddenTokens: number;
  readonly reasoning: ReasoningKept;
}

/** What one step would do. Making a plan changes nothing. */
export interface Plan extends Roll {
  readonly call: Call;
  readonly changes: readonly Change[];
  readonly additions: readonly Addition[];
  readonly opens: boolean;
}

/** The view of one step, in figures. */
export interface Outcome {
  readonly call: Call;
  readonly tokens: number;
  readonly byCategory: TokensByCategory;
  readonly budgetTokens: number;
  /** Results in this view that are trimmed, and messages gone so far. */
  readonly trimmed: number;
  readonly removed: number;
  /** The same, counting only what happened in this step. */
  readonly trimmedNow: number;
  readonly removedNow: number;
  /** What left the view with the messages removed in this step. */
  readonly removedTokens: number;
  readonly lowOutOfReach: boolean;
  readonly overBudget: boolean;
  readonly overflow: boolean;
  /** The messages by which cache breakpoints are placed. */
  readonly landmarks: Readonly<
    Record<"newestPlaceholder" | "nextToTrim" | "last", Entry | undefined>
  >;
}

/** One agent's state. For each call: `admit` the new messages, `plan`, then `commit`. */
export class AgentContext {
  readonly history = new History();
  private readonly protection: Protection;
  private readonly reasoning: Reasoning;
  private readonly trimmer: Trimmer | undefined;
  private readonly managed: boolean;
  private removedBefore = 0;
  private removedTokens = 0;

  constructor(
    private readonly agent: string,
    private readonly settings: Settings,
    private readonly sizes: Sizes,
  ) {
    this.managed = isManaged(settings.strategy);
    this.protection = new Protection(
      this.history,
      this.managed ? settings : { ...settings, protect: [] },
    );
    this.reasoning = new Reasoning(this.history, sizes);
    this.trimmer = this.managed && settings.trim ? new Trimmer(settings.trim, sizes) : undefined;
  }

  admit(source: Message): void {
    const { history } = this;
    const seen = seenBy(this.agent, source, this.settings);
    if (seen === "compaction") this.reasoning.noteEdit(history.units.length - 1);
    if (typeof seen === "string") return;
    if (source.compaction) this.remove([...history.live]);

    const unit = this.unitAwaiting(source);
    const message = seen.role === "tool" && !unit ? resultAsText(source) : seen;
    const arrival = { message, source, tokens: this.sizes.message(message) };
    const entry = unit ? history.join(unit, arrival) : history.append(arrival, source.typed);
    this.protection.consider(entry, source);
    this.reasoning.track(entry);
  }

  plan(call: Call): Plan {
    const { history, settings, sizes } = this;
    const budget = budgetOf(call.windowTokens, settings);
    const additions = planAdditions(history, sizes);
    const extraTokens = additions.reduce(
      (tokens, addition) => tokens + addition.tokens,
      call.requestTokens + call.hiddenTokens,
    );
    const openingTokens = opening(sizes).tokens;
    const wholeTokens =
      history.tokens + extraTokens + (needsOpening(history, []) ? openingTokens : 0);

    let changes = this.reasoning.planExpired(
      call.reasoning,
      additions.some(({ unit }) => !unit),
    );
    if (this.managed) changes = changes.concat(planCaps(history, capOf(settings, budget), sizes));
    if (
      this.trimmer &&
      settings.trim &&
      wholeTokens - totalSaved(changes) > markOf(settings.trim.above, budget)
    ) {
      changes = changes.concat(this.trimmer.plan(history.step));
    }

    const highTokens = markOf(settings.rolling.high, budget);
    const marks = {
      highTokens,
      lowTokens: markOf(settings.rolling.low, budget),
      windowTokens: call.windowTokens,
    };
    const { removed, shortfall }: Roll =
      this.managed && wholeTokens - totalSaved(changes) >= highTokens
        ? planRoll(history, { extraTokens, changes, openingTokens }, marks)
        : { removed: [] };

    if (call.reasoning === "bound") {
      changes = changes.concat(
        this.reasoning.planInvalidated(this.firstEdit(changes, removed), removed),
      );
    }
    return { call, changes, additions, removed, shortfall, opens: needsOpening(history, removed) };
  }

  commit({ call, changes, additions, removed, shortfall, opens }: Plan): Outcome {
    const { history, trimmer } = this;
    let trimmedNow = 0;
    for (const change of changes) {
      history.change(change);
      if (change.part.kind === "reasoning") this.reasoning.forget(change.entry);
      if (change.rule !== "trim") continue;
      trimmer?.forget(change.entry);
      trimmedNow++;
    }
    for (const addition of additions) {
      if (addition.unit) history.join(addition.unit, addition);
      else history.append(addition);
    }
    this.remove(removed);
    this.reasoning.noteEdit(this.firstEdit(changes, removed));
    const lead = opens ? opening(this.sizes) : undefined;
    history.open(lead);
    if (trimmer) for (const entry of history.unsent) trimmer.track(entry);
    history.advance();

    const byCategory = { ...history.byCategory };
    byCategory.hidden = call.hiddenTokens;
    byCategory.system += call.requestTokens;
    byCategory.user += lead?.tokens ?? 0;
    const tokens = history.tokens + call.requestTokens + call.hiddenTokens + (lead?.tokens ?? 0);
    const budgetTokens = budgetOf(call.windowTokens, this.settings);
    const outcome: Outcome = {
      call,
      tokens,
      byCategory,
      budgetTokens,
      trimmed: history.trimmedResults,
      removed: history.removedMessages,
      trimmedNow,
      removedNow: history.removedMessages - this.removedBefore,
      removedTokens: this.removedTokens,
      lowOutOfReach: shortfall === "low-out-of-reach",
      overBudget: tokens > budgetTokens,
      overflow: tokens > call.windowTokens,
      landmarks: {
        newestPlaceholder: history.newestPlaceholder,
        nextToTrim: trimmer?.next(),
        last: history.newest?.entries.at(-1),
      },
    };
    this.removedBefore = history.removedMessages;
    this.removedTokens = 0;
    return outcome;
  }

  /** The unit of the message that a result answers, unless that has been sent without it. */
  private unitAwaiting({ answers, role, author }: Message): Unit | undefined {
    const unit = answers && this.history.unsent.findLast(({ source }) => source === answers)?.unit;
    if (unit?.until !== NEVER) return undefined;
    // Only a provider's own results must sit beside their call. Text keeps its place.
    return (role === "tool" && author === this.agent) || unit === this.history.newest
      ? unit
      : undefined;
  }

  private remove(units: readonly Unit[]): void {
    for (const unit of units) {
      this.removedTokens += unit.tokens;
      this.history.remove(unit);
      for (const entry of unit.entries) {
        this.trimmer?.forget(entry);
        this.reasoning.forget(entry);
      }
    }
  }

  /** The position after which this step makes the view differ from what was recorded. */
  private firstEdit(changes: readonly Change[], removed: readonly Unit[]): number {
    let first = removed.reduce((order, unit) => Math.min(order, unit.order), NEVER);
    for (const { part, entry } of changes) {
      if (part.kind !== "reasoning") first = Math.min(first, entry.unit.order);
    }
    return first;
  }
}
