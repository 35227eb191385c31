/** A policy is chosen on some runs, and reported on all the others. */
import { seeded } from "../../base/random";
import type { PolicyFile } from "../../policy/parse";
import type { Session } from "../../replay/session";
import { pointsOf, type Candidate, type Tuning, type Verdict } from "./candidates";
import { totalVerdict, verdictOn } from "./verdict";

/** More would slow the search and fill memory, for much the same policy. */
const MOST_KEPT = 30;
/** If the best does not pass on a run that was held out, the next of these takes its place. */
const FINALISTS = 5;

/** Keeps a fair sample of any number of runs. The same runs give the same sample. */
export class Sample<Run extends { session: Session }> {
  readonly kept: Run[] = [];
  private readonly random = seeded(1);
  private offered = 0;

  offer(run: Run): void {
    const at = this.offered < MOST_KEPT ? this.offered : this.random.between(0, this.offered);
    if (at < MOST_KEPT) this.kept[at] = run;
    this.offered++;
  }

  get isWhole(): boolean {
    return this.offered === this.kept.length;
  }

  /** Two of every three by length, so that both sides have long runs. */
  chosen(): Run[] {
    const lengthOf = ({ session }: Run) => session.transcript.cycles.length;
    return this.kept.toSorted((a, b) => lengthOf(b) - lengthOf(a)).filter((_, at) => at % 3 !== 1);
  }
}

export type TuningReport = ReturnType<HeldOut["report"]>;

/** Replays what a search found on runs that it did not see, and keeps only their figures. */
export class HeldOut {
  private readonly finalists: readonly Candidate[];
  private readonly totals = new Map<Candidate, Verdict>();
  private runs = 0;

  constructor(
    private readonly tuning: Tuning,
    private readonly file: PolicyFile,
    private readonly agent: string | undefined,
  ) {
    this.finalists = tuning.ranked.slice(0, FINALISTS);
  }

  add(session: Session): void {
    const { file, totals } = this;
    for (const candidate of new Set([...pointsOf(this.tuning), ...this.finalists])) {
      const verdict = verdictOn(session, { ...file, policy: candidate.policy }, this.agent);
      const before = totals.get(candidate);
      totals.set(candidate, before ? totalVerdict([before, verdict]) : verdict);
    }
    this.runs++;
  }

  /** Held-out figures never choose between policies that pass, or they would be held out no more. */
  report() {
    const { baseline, front, tried } = this.tuning;
    const entryOf = (candidate: Candidate) => {
      const heldOut = this.totals.get(candidate) ?? null;
      const { lost, ...all } = totalVerdict(heldOut ? [candidate, heldOut] : [candidate]);
      const inSample = totalVerdict([candidate]);
      return { policy: candidate.policy, ...all, lostThenNeeded: lost, inSample, heldOut };
    };
    return {
      baseline: entryOf(baseline),
      best: this.finalists.map(entryOf).find(({ passes }) => passes) ?? null,
      front: front.map(entryOf).filter(({ passes }) => passes),
      tried,
      heldOutRuns: this.runs,
    };
  }
}
