import type { Settings } from "../policy/presets";
import { budgetOf, markOf } from "../policy/resolve";
import type { Sizes } from "../tokens/sizes";
import type { Part } from "../transcript/parts";
import type { Blueprint } from "./admit";
import type { OpenHistory } from "./history";
import {
  NEVER,
  type Call,
  type Change,
  type ChangeKind,
  type Departure,
  type Entry,
  type Outcome,
  type Reason,
  type SummaryRequest,
} from "./steps";
import { PartChange, type OpenEntry, type OpenUnit } from "./units";

/**
 * A rule is started whenever an agent's settings change, and returns nothing if they switch it off.
 * It is then shown all that is in the view, so it must keep nothing that it cannot learn that way.
 */
export type Rule = (
  settings: Settings,
  history: Readonly<OpenHistory>,
  sizes: Sizes,
) => Planner | undefined;

export interface Planner {
  /** An entry has come into the view. It may have left again by the time of any plan. */
  track?(entry: Readonly<OpenEntry>): void;
  /** Adds to what the rules before it have planned. The plan may never be carried out. */
  plan(plan: Plan): void;
  /** The first entry that it is yet to change, before which a cache breakpoint is of use. */
  next?(): Entry | undefined;
}

/** How large a view may be, and the marks of the rolling window. */
export function limitsOf(settings: Settings, windowTokens: number, reservedTokens: number) {
  const { high, low } = settings.rolling;
  const budgetTokens = Math.min(budgetOf(windowTokens, settings), windowTokens - reservedTokens);
  const highTokens = markOf(high, budgetTokens);
  // A mark in tokens may pass one that is a share.
  return { budgetTokens, highTokens, lowTokens: Math.min(markOf(low, budgetTokens), highTokens) };
}

type Limits = ReturnType<typeof limitsOf>;

/** What one step would do. */
export class Plan {
  readonly changes: Change[] = [];
  /** Each joins a unit, or else ends the view. */
  readonly additions: { blueprint: Blueprint; unit: OpenUnit | undefined }[] = [];
  removal: { units: readonly OpenUnit[]; reason: Reason<Departure> } | undefined;
  summary: SummaryRequest | undefined;
  lowOutOfReach = false;
  cutAt: Entry | undefined;
  explainWait: Outcome["explainWait"];

  /** What the view holds beyond the history, the summary and any opening message. */
  extraTokens: number;
  savedTokens = 0;
  /** The order of the first unit that it changes, reasoning aside, and of the first that it removes. */
  firstChanged = NEVER;
  firstRemoved = NEVER;

  constructor(
    readonly call: Call,
    private readonly limits: Limits,
    readonly previous: Outcome | undefined,
    private readonly history: Readonly<OpenHistory>,
    readonly openingTokens: number,
    readonly isPass: boolean,
  ) {
    this.extraTokens = call.requestTokens + history.hiddenAt(call);
  }

  /** The size of the view with the changes and additions so far, before any removal. */
  get tokens(): number {
    const { history } = this;
    const inserted =
      (history.summary?.tokens ?? 0) + (needsOpening(history) ? this.openingTokens : 0);
    return history.tokens + inserted + this.extraTokens - this.savedTokens;
  }

  /** Where the summary stands after this step, if there is one. */
  get summaryOrder(): number {
    return Math.min(this.history.summary?.order ?? NEVER, this.summary ? this.firstRemoved : NEVER);
  }

  /** The order after which this step edits the view. */
  get editedAt(): number {
    return Math.min(this.firstChanged, this.summary ? this.summaryOrder : this.firstRemoved);
  }

  /** A mark of the policy's, in tokens. */
  mark(mark: number): number {
    return markOf(mark, this.budgetTokens);
  }

  get budgetTokens(): number {
    return this.limits.budgetTokens;
  }

  get highTokens(): number {
    return this.limits.highTokens;
  }

  get lowTokens(): number {
    return this.limits.lowTokens;
  }

  change(entry: Entry, part: Part, kind: ChangeKind, savedTokens: number): void {
    const { history, isPass } = this;
    this.changes.push(new PartChange(entry, part, kind, history.step, savedTokens, isPass));
    this.savedTokens += savedTokens;
    // The role spares most changes a look at their part.
    const isReasoning = entry.role === "assistant" && part.kind === "reasoning";
    if (!isReasoning) this.firstChanged = Math.min(this.firstChanged, entry.unit.order);
  }

  add(blueprint: Blueprint, unit?: OpenUnit): void {
    this.additions.push({ blueprint, unit });
    this.extraTokens += blueprint.wholeTokens;
  }

  remove(units: readonly OpenUnit[], reason: Reason<Departure>): void {
    this.removal = { units, reason };
    for (const { order } of units) this.firstRemoved = Math.min(this.firstRemoved, order);
  }
}

/** Whether the view starts with the assistant, as the caller's own did not. */
export function needsOpening({ first, givenFirst, summary }: Readonly<OpenHistory>): boolean {
  return (
    first?.role === "assistant" && first !== givenFirst && first.order < (summary?.order ?? NEVER)
  );
}
