import { isManaged, type Settings } from "../policy/presets";
import { budgetOf, markOf } from "../policy/resolve";
import type { Sizes } from "../tokens/sizes";
import { resultOf, type Message, type Summary } from "../transcript/transcript";
import { resultAsText, sightOf, type Sight } from "./admit";
import { arrivalOf, type Arrival } from "./arrival";
import { summaryMessage } from "./fold";
import { History } from "./history";
import {
  departureUnder,
  NEVER,
  dropsReasoning,
  totalSaved,
  type Entry,
  type TokensByCategory,
  type Unit,
} from "./lifetimes";
import { planStep, type Call, type Plan } from "./plan";
import { Protection } from "./protect";
import { Reasoning } from "./reasoning";
import { needsOpening, opening } from "./repair";
import { summaryWithoutBranch, unitsFrom, type Rewrite } from "./rewind";
import { Trimmer } from "./trim";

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
  /** How much smaller that made the view. */
  readonly removedTokens: number;
  /** The summary written in this step. */
  readonly summary: Summary | undefined;
  readonly lowOutOfReach: boolean;
  readonly overBudget: boolean;
  readonly overflow: boolean;
  /** The messages by which cache breakpoints are placed. */
  readonly landmarks: Readonly<
    Record<"newestPlaceholder" | "nextToTrim" | "last", Entry | undefined>
  >;
}

/** One agent's state. For each call: `configure`, `admit` the new messages, `plan`, then `commit`. */
export class AgentContext {
  readonly history = new History();
  private readonly protection = new Protection(this.history);
  private readonly reasoning: Reasoning;
  private readonly opening: Arrival;
  private trimmer: Trimmer | undefined;
  /** Set while the summary still tells of a branch that was abandoned. */
  private rewrite: Rewrite | undefined;
  private removedBefore = 0;
  private removedTokens = 0;

  constructor(
    private readonly agent: string,
    private settings: Settings,
    private readonly sizes: Sizes,
  ) {
    this.reasoning = new Reasoning(this.history, sizes);
    this.opening = opening(sizes);
    this.adopt(settings);
  }

  /** Other settings apply to all that is in the view, from now on. What has left never returns. */
  configure(settings: Settings): void {
    if (settings !== this.settings) this.adopt(settings);
  }

  admit(message: Message): void {
    const sight = sightOf(this.agent, message, this.settings, this.sizes);
    if (sight) this.see(sight);
  }

  /** `admit`, for a caller that already has the sight. */
  see({ source, answers, compaction, arrival }: Sight): void {
    const { history } = this;
    if (!arrival && source.rewindsTo !== undefined) return this.rewind(source.rewindsTo);
    if (source.replaces !== undefined) this.replace(source);
    if (!arrival) return this.noteEditNotApplied();
    // A compaction may put in several messages, of which only the first replaces anything.
    if (compaction && !history.unsent.at(-1)?.source?.compaction) this.compact();

    const unit = answers && this.unitAwaiting(answers, arrival);
    if (arrival.role === "tool" && !unit)
      arrival = arrivalOf(resultAsText(source), this.sizes, source);
    const entry = unit ? history.join(unit, arrival) : history.append(arrival);
    this.protection.consider(entry);
    this.reasoning.track(entry);
  }

  plan(call: Call): Plan {
    const { history, sizes, reasoning, trimmer, rewrite, opening } = this;
    return planStep({ history, sizes, reasoning, trimmer, rewrite, opening }, call);
  }

  /** Applies a plan. If that asks for a summary, the caller supplies it. */
  commit(plan: Plan, summary?: Summary): Outcome {
    const { history, trimmer, sizes } = this;
    let trimmedNow = 0;
    for (const change of plan.changes) {
      history.change(change);
      if (dropsReasoning(change.rule)) this.reasoning.forget(change.entry);
      if (change.rule !== "trim") continue;
      trimmer?.forget(change.entry);
      trimmedNow++;
    }
    for (const { arrival, unit } of plan.additions) {
      if (unit) history.join(unit, arrival);
      else history.append(arrival);
    }
    this.remove(plan.removed);
    if (summary) {
      this.rewrite = undefined;
      const arrival = arrivalOf(summaryMessage(summary.text), sizes, undefined, "summary");
      this.removedTokens += (history.summary?.tokens ?? 0) - arrival.tokens;
      history.summarise(arrival, plan.summaryOrder);
    }
    history.open(needsOpening(history) ? this.opening : undefined);
    this.reasoning.noteEdit(plan.editedAt);
    if (plan.call.isSent) this.reasoning.forgetEdits();
    for (const entry of history.unsent) if (entry.unit.until === NEVER) trimmer?.track(entry);
    history.advance();
    return this.outcome(plan, trimmedNow, summary);
  }

  private outcome(
    { call, lowOutOfReach }: Plan,
    trimmedNow: number,
    summary: Summary | undefined,
  ): Outcome {
    const { history, removedBefore, removedTokens } = this;
    this.removedBefore = history.removedMessages;
    this.removedTokens = 0;

    const openingTokens = history.opening?.tokens ?? 0;
    const byCategory = { ...history.byCategory };
    byCategory.hidden = call.hiddenTokens;
    byCategory.summary = history.summary?.tokens ?? 0;
    byCategory.system += call.requestTokens;
    byCategory.user += openingTokens;
    const tokens =
      history.tokens + call.requestTokens + call.hiddenTokens + openingTokens + byCategory.summary;
    const budgetTokens = budgetOf(call.windowTokens, call.settings);
    return {
      call,
      tokens,
      byCategory,
      budgetTokens,
      trimmed: history.trimmedResults,
      removed: history.removedMessages,
      trimmedNow,
      removedNow: history.removedMessages - removedBefore,
      removedTokens,
      summary,
      // Room is planned for the largest summary allowed, so a shorter one may reach the mark after all.
      lowOutOfReach: lowOutOfReach && tokens > markOf(call.settings.rolling.low, budgetTokens),
      overBudget: tokens > budgetTokens,
      overflow: tokens > call.windowTokens,
      landmarks: {
        newestPlaceholder: history.newestPlaceholder,
        nextToTrim: this.trimmer?.next(),
        last: history.newest?.entries.at(-1),
      },
    };
  }

  private adopt(settings: Settings): void {
    const { strategy, trim } = (this.settings = settings);
    this.protection.adopt(settings);
    this.trimmer = isManaged(strategy) && trim ? new Trimmer(trim, this.sizes) : undefined;
    for (const entry of this.history.entriesInView()) this.trimmer?.track(entry);
  }

  /** The run's own compaction leaves nothing but the system prompt. */
  private compact(): void {
    const { system, live } = this.history;
    const injected = system.filter(
      ({ until, entries }) => until === NEVER && entries[0]?.message.injected,
    );
    this.remove([...injected, ...live]);
  }

  /** A new system prompt holds under any policy, and a rewritten result only as recorded. */
  private replace(replacement: Message): void {
    const { history, sizes } = this;
    const result = resultOf(replacement);
    if (result && this.settings.strategy !== "recorded") return;
    const isReplaced = ({ arrival }: Entry) => arrival.index === replacement.replaces;
    const entry = history.unsent.findLast(isReplaced) ?? history.sent.findLast(isReplaced);
    if (entry?.unit.until !== NEVER) return;
    const part = resultOf(entry.message);
    if (!result || !part) return history.remove(entry.unit, "replaced");
    const savedTokens = sizes.part(part) - totalSaved(entry.changes) - sizes.part(result);
    history.change({
      entry,
      part,
      rule: "rewrite",
      step: history.step,
      savedTokens,
      shaped: result,
    });
  }

  /** The run changed its history here and the policy does not, so later reasoning had another prompt. */
  private noteEditNotApplied(): void {
    if (this.settings.strategy !== "recorded")
      this.reasoning.noteEdit(this.history.units.length - 1);
  }

  /** Abandons the branch that starts at this index. What it pushed out of the view stays out. */
  private rewind(to: number): void {
    const { history } = this;
    const branch = unitsFrom(history, to).filter(({ isAbandoned }) => !isAbandoned);
    for (const unit of branch) {
      unit.isAbandoned = true;
      if (unit.until !== NEVER) continue;
      history.remove(unit, "rewound");
      this.forget(unit);
      for (const entry of unit.entries) this.protection.lift(entry);
    }
    history.resume();
    this.protection.adopt(this.settings);
    if (branch.some(({ departure }) => departure === "summarised"))
      this.rewrite = summaryWithoutBranch(history);
    if (this.rewrite?.previous === undefined && this.rewrite?.folded.length === 0) {
      history.summarise(undefined, NEVER);
      this.rewrite = undefined;
    }
  }

  /** The unit of the message that a result answers, unless that has been sent without it. */
  private unitAwaiting(answers: Message, { role }: Arrival): Unit | undefined {
    const unit = this.history.unsent.findLast(({ source }) => source === answers)?.unit;
    if (unit?.until !== NEVER) return undefined;
    // Only a provider's own results must sit beside their call. Text keeps its place.
    return (role === "tool" && unit.role === "assistant") || unit === this.history.newest
      ? unit
      : undefined;
  }

  private remove(units: readonly Unit[]): void {
    for (const unit of units) {
      this.removedTokens += unit.tokens;
      this.history.remove(unit, departureUnder(this.settings));
      this.forget(unit);
    }
  }

  private forget({ entries }: Unit): void {
    for (const entry of entries) {
      this.trimmer?.forget(entry);
      this.reasoning.forget(entry);
    }
  }
}
