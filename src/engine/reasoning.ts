/** Rule 6: which of its earlier reasoning a model is sent. */
import type { ReasoningRule } from "../models/schema";
import type { Sizes } from "../tokens/sizes";
import type { History } from "./history";
import { NEVER, NO_CHANGES, type Change, type Entry, type Unit } from "./lifetimes";

/** "none" is for a call to another model than the one that reasoned. */
export type ReasoningKept = ReasoningRule | "none";

export class Reasoning {
  /** The entries in the view that still have their reasoning, oldest first. */
  private readonly kept = new Set<Entry>();
  /** Where the view first differs from the prompts that the recorded reasoning came from. */
  private editedAt = NEVER;

  constructor(
    private readonly history: History,
    private readonly sizes: Sizes,
  ) {}

  track(entry: Entry): void {
    if (entry.arrival.hasReasoning) this.kept.add(entry);
  }

  forget(entry: Entry): void {
    if (this.kept.size > 0) this.kept.delete(entry);
  }

  /** Notes that whatever follows this position was produced under another prompt. */
  noteEdit(order: number): void {
    this.editedAt = Math.min(this.editedAt, order);
  }

  /** Notes that what follows is produced under the view as it now stands. */
  forgetEdits(): void {
    this.editedAt = NEVER;
  }

  /** Reasoning that the model does not keep. `continues` is whether a user message is being added. */
  planExpired(rule: ReasoningKept, continues: boolean): readonly Change[] {
    if (this.kept.size === 0 || rule === "all" || rule === "bound") return NO_CHANGES;
    const lastUser = this.history.unsent.findLast(({ message }) => message.role === "user");
    const turnStart = rule === "none" || continues ? NEVER : lastUser?.unit.order;
    return turnStart === undefined ? [] : this.drop("reasoning", ({ order }) => order <= turnStart);
  }

  /** Reasoning that follows an edit at `editedAt`, or an earlier edit, and is not being removed. */
  planInvalidated(editedAt: number, removed: readonly Unit[]): Change[] {
    const from = Math.min(this.editedAt, editedAt);
    if (from === NEVER || this.kept.size === 0) return [];
    const gone = new Set(removed);
    return this.drop("invalidated", (unit) => unit.order > from && !gone.has(unit));
  }

  private drop(rule: Change["rule"], applies: (unit: Unit) => boolean): Change[] {
    const { step } = this.history;
    return [...this.kept]
      .filter(({ unit }) => applies(unit))
      .flatMap((entry) =>
        entry.message.parts
          .filter(({ kind }) => kind === "reasoning")
          .map((part) => ({ entry, part, rule, step, savedTokens: this.sizes.part(part) })),
      );
  }
}
