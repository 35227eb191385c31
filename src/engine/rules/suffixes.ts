import { sumOf } from "../../base/collections";
import type { Sizes } from "../../tokens/sizes";
import type { OpenHistory } from "../history";
import type { Entry, Unit } from "../steps";
import type { OpenUnit } from "../units";

/** How much of the view lies from each unit on. Only what is new or has changed is measured again. */
export class Suffixes {
  /** What the view holds before each unit, by its order. */
  private readonly tokensBefore: number[] = [];
  private readonly reasoningBefore: number[] = [];
  private reasoningTokens = 0;

  constructor(
    private readonly history: Readonly<OpenHistory>,
    private readonly sizes: Sizes,
  ) {}

  update(): void {
    const { history, tokensBefore, reasoningBefore } = this;
    // Going back, the first unit that is still where it was has nothing changed before it.
    let { last: start, tokens } = history;
    while (start && tokensBefore[start.order] !== (tokens -= start.tokens) && start.before)
      start = start.before;
    let reasoning = start?.before ? (reasoningBefore[start.order] ?? 0) : 0;
    for (let unit: OpenUnit | undefined = start; unit; unit = unit.after) {
      tokensBefore[unit.order] = tokens;
      reasoningBefore[unit.order] = reasoning;
      tokens += unit.tokens;
      if (unit.entries[0]?.blueprint.hasReasoning) reasoning += this.reasoningIn(unit.entries[0]);
    }
    this.reasoningTokens = reasoning;
  }

  tokensFrom({ order }: Unit): number {
    return this.history.tokens - (this.tokensBefore[order] ?? 0);
  }

  /** The reasoning in the units after this one. */
  reasoningAfter({ after }: OpenUnit): number {
    return after ? this.reasoningTokens - (this.reasoningBefore[after.order] ?? 0) : 0;
  }

  private reasoningIn({ message, changes }: Entry): number {
    if (changes.some(({ part }) => part.kind === "reasoning")) return 0;
    const reasoning = message.parts.filter(({ kind }) => kind === "reasoning");
    return sumOf(reasoning, this.sizes.part);
  }
}
