import { arrayOf } from "../base/array";
import { rememberLast } from "../base/remember";
import type { Settings } from "../policy/presets";
import { followsRun } from "../policy/strategies";
import type { Sizes } from "../tokens/sizes";
import type { Message, Summary } from "../transcript/transcript";
import { blueprintOf, resultAsText, type Admission, type Blueprint } from "./admit";
import { empty, OpenHistory } from "./history";
import { StepOutcome } from "./outcome";
import { COMPACTED, compactedUnits, replace, rewind, supersede } from "./own-edits";
import { limitsOf, needsOpening, Plan, type Planner } from "./plan";
import { Protection } from "./protect";
import { RULES } from "./rules";
import { pinnedTokens } from "./rules/removal-order";
import { openingOf } from "./rules/repair";
import { summaryMessage } from "./rules/summarise";
import {
  NEVER,
  type Departure,
  type Entry,
  type History,
  type Outcome,
  type Reason,
  type Call,
} from "./steps";
import { tieToEarlier } from "./ties";
import type { OpenEntry, OpenUnit } from "./units";

/** One agent's state. For each call: `configure`, `admit` the new messages, `plan`, then `commit`. */
export class Engine {
  private readonly open = new OpenHistory();
  private readonly protection = new Protection(this.open);
  private readonly limitsOf = rememberLast(limitsOf);
  private planners: readonly Planner[] = [];
  /** The planners that watch entries, and those that change them later. */
  private trackers: readonly Planner[] = [];
  private changers: readonly Planner[] = [];
  private opening: Blueprint;
  /** The replies admitted since the last step, which results may still join. */
  private readonly replies = arrayOf<OpenEntry>();
  private previous: Outcome | undefined;
  /** What the passes of this step have done. */
  private passed: Outcome | undefined;
  private removedTokens = 0;

  constructor(
    private settings: Settings,
    private sizes: Sizes,
  ) {
    this.opening = openingOf(sizes);
    this.protection.adopt(settings, []);
    this.startRules();
  }

  get history(): History {
    return this.open;
  }

  /** Other settings apply to all that is in the view, from now on. What has left never returns. */
  configure({ settings, retries }: Call): void {
    this.open.retries = retries;
    if (settings === this.settings) return;
    this.settings = settings;
    this.protection.adopt(settings, this.startRules());
  }

  admit(source: Message, admission: Admission): void {
    const { open: history, sizes } = this;
    if (typeof admission === "string") return this.exclude(source, admission);
    if (admission.isEdit) {
      if (source.replaces !== undefined) replace(history, source, sizes);
      // A compaction may put in several messages, of which only the first replaces anything.
      if (source.compaction && !history.unsent.at(-1)?.source?.compaction)
        this.remove(compactedUnits(history), COMPACTED);
    }
    const unit = admission.answersAt < 0 ? undefined : this.unitAwaiting(admission);
    if (admission.compacts) supersede(history);
    // A caller's result stays as it is, unless the policy has removed its call.
    const isInPlace =
      !unit &&
      admission.isGiven &&
      (tieToEarlier(history, admission.message) || admission.answersAt < 0);
    const isStray = admission.role === "tool" && !unit && !isInPlace;
    const blueprint = isStray ? blueprintOf(resultAsText(source), sizes, source) : admission;
    const entry = unit ? history.join(unit, blueprint) : history.append(blueprint);
    if (blueprint.isReply) this.replies.push(entry);
    this.protection.consider(entry);
    for (const planner of this.trackers) planner.track?.(entry);
  }

  /** Making a plan changes no view. One that `isPass` is for a call in a stored history, and sends nothing. */
  plan(call: Call, isPass = false): Plan {
    const limits = this.limitsOf(call.settings, call.windowTokens, call.reservedTokens ?? 0);
    const plan = new Plan(call, limits, this.previous, this.open, this.opening.wholeTokens, isPass);
    for (const planner of this.planners) planner.plan(plan);
    const isTooMuch = pinnedTokens(this.open, plan) > plan.budgetTokens;
    return isTooMuch && this.open.releaseBacklog() ? this.plan(call, isPass) : plan;
  }

  /** Carries out a plan. If that asks for a summary, the caller supplies it. */
  commit(plan: Plan, summary?: Summary): Outcome {
    const { open: history, sizes } = this;
    const { removal, summaryOrder, editedAt } = plan;
    const trimmedBefore = history.trimmedResults;
    for (const change of plan.changes) history.change(change);
    const trimmedNow = history.trimmedResults - trimmedBefore;
    for (const { blueprint, unit } of plan.additions) {
      if (unit) history.join(unit, blueprint);
      else history.append(blueprint);
    }
    if (removal) this.remove(removal.units, removal.reason);
    if (summary) {
      const blueprint = blueprintOf(summaryMessage(summary.text), sizes, undefined, "summary");
      this.removedTokens += (history.summary?.tokens ?? 0) - blueprint.wholeTokens;
      history.summarise(blueprint, summaryOrder);
    }
    history.open(needsOpening(history) ? this.opening : undefined);
    history.editedAt = plan.call.isSent ? NEVER : Math.min(history.editedAt, editedAt);
    history.advance(plan.isPass);
    empty(this.replies);
    const { removedTokens } = this;
    const effects = { trimmedNow, removedTokens, summary, nextToChange: this.nextToChange() };
    const outcome = new StepOutcome(plan, history, effects, this.passed);
    this.removedTokens = 0;
    this.passed = plan.isPass ? outcome : undefined;
    return (this.previous = outcome);
  }

  /** From here on, steps can be taken back. Call it between steps. */
  mark(): void {
    this.open.mark();
    this.open.trail.keep(this);
  }

  /** Returns to the mark. `sizes` must give the same for all that came before it. */
  undo(sizes: Sizes): void {
    this.open.trail.undo();
    this.sizes = sizes;
    empty(this.replies);
    this.startRules();
  }

  /** Lets go of the mark, so that the steps since stand for good. */
  settle(): void {
    this.open.trail.close();
  }

  private nextToChange(): Entry | undefined {
    let first: Entry | undefined;
    for (const planner of this.changers) {
      const next = planner.next?.();
      if (next && next.position < (first?.position ?? NEVER)) first = next;
    }
    return first;
  }

  /** Returns the entries in the view, which it has shown to the rules. */
  private startRules(): OpenEntry[] {
    const { settings, open: history, sizes } = this;
    this.planners = RULES.flatMap((rule) => rule(settings, history, sizes) ?? []);
    this.trackers = this.planners.filter((planner) => "track" in planner);
    this.changers = this.planners.filter((planner) => "next" in planner);
    const entries = [];
    for (const unit of history.unitsInView().sort((a, b) => a.order - b.order))
      for (const entry of unit.entries) entries.push(entry);
    for (const planner of this.trackers) for (const entry of entries) planner.track?.(entry);
    return entries;
  }

  /** Some messages that are never sent still bear on the history. */
  private exclude(source: Message, exclusion: Exclude<Admission, Blueprint>): void {
    const { open: history } = this;
    if (exclusion === "others" || exclusion === "empty") history.beforeWithheld = history.newest;
    else if (exclusion === "rewind")
      this.protection.abandon(rewind(history, source.rewindsTo ?? 0));
    else if (exclusion === "rewrite" && followsRun(this.settings))
      replace(history, source, this.sizes);
    // The run edited its history here and the policy does not, so later reasoning had another prompt.
    else if (exclusion === "rewrite" || exclusion === "compaction")
      history.editedAt = Math.min(history.editedAt, history.units.length - 1);
  }

  /** The unit of the message that a result answers, unless that has been sent without it. */
  private unitAwaiting({ answersAt, role, isGiven, isAppended }: Blueprint): OpenUnit | undefined {
    const { replies } = this;
    let at = replies.length - 1;
    while (at >= 0 && replies[at]?.index !== answersAt) at--;
    const unit = at < 0 ? undefined : replies[at]?.unit;
    if (unit?.until !== NEVER) return undefined;
    const { tip, newest } = this.open;
    // A caller's order stays, but for text that came between a call and a result that was appended.
    const mayMove = isAppended && (unit === newest || newest?.role === "user");
    if (isGiven && unit !== tip && !mayMove) return undefined;
    // Only a provider's own results must sit beside their call. Text keeps its place.
    return (role === "tool" && unit.role === "assistant") || unit === newest ? unit : undefined;
  }

  private remove(units: readonly OpenUnit[], reason: Reason<Departure>): void {
    for (const unit of units) {
      this.removedTokens += unit.tokens;
      this.open.remove(unit, reason);
    }
  }
}
