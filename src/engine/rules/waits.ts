import type { OpenHistory } from "../history";
import type { Entry, Terms } from "../steps";
import { describeCut, pays, type Cut } from "./cuts";
import type { KeptResults } from "./kept-results";

/** Why results were not trimmed. Each step leaves only numbers here, which are worded if someone asks. */
export class Waits {
  /** Each list is by step. They hold its clock, and the cut that was nearest to paying. */
  private readonly clocks: number[] = [];
  private readonly positions: number[] = [];
  private readonly carried: number[] = [];
  private readonly prices: number[] = [];

  constructor(private readonly keptResults: KeptResults) {}

  note({ step, clock }: Readonly<OpenHistory>, nextCut: Cut | undefined): void {
    this.clocks[step] = clock;
    this.positions[step] = nextCut?.from.position ?? 0;
    this.carried[step] = nextCut?.carried ?? NaN;
    this.prices[step] = nextCut?.price ?? NaN;
  }

  readonly explain = (entry: Entry, step: number, terms: Terms | undefined) => {
    const kept = this.keptResults.of(entry);
    if (!kept) return undefined;
    const clock = this.clocks[step] ?? 0;
    const cut = { carried: this.carried[step] ?? NaN, price: this.prices[step] ?? NaN };
    const state = kept.describe(step, clock);
    if (kept.dueAt(step) > clock || Number.isNaN(cut.price) || !terms) return `it stays: ${state}`;
    const why =
      entry.position < (this.positions[step] ?? 0)
        ? "rewriting the cache from that far back would cost more than it saves"
        : `${describeCut(cut, terms)}${pays(cut) ? ", which a short run might not earn back" : ""}`;
    return `it waits: ${state}, but ${why}`;
  };
}
