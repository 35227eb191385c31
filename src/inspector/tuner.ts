import { isDeepStrictEqual } from "node:util";
import { pointsOf, type Tuning } from "../analysis/tuning/candidates";
import type { PolicyFile } from "../policy/parse";
import { settingsFor } from "../policy/resolve";
import type { Policy } from "../policy/schema";
import type { Tuned } from "./protocol";
import type { Session } from "../replay/session";
import { DEFAULT_TRIALS, tuning } from "../analysis/tuning/tune";
import { advance } from "./slices";

/** A search that goes on a little at each call, and what it has found. */
export class Tuner {
  private readonly search: Iterator<Tuning>;
  private result: Tuning | undefined;

  constructor(
    private readonly session: Session,
    policy: PolicyFile,
  ) {
    this.search = tuning([session], policy);
  }

  advance(): { tried: number; share: number } {
    const { value, done } = advance(this.search);
    this.result = value ?? this.result;
    const { tried = 0 } = this.result ?? {};
    return { tried, share: done ? 1 : tried / (DEFAULT_TRIALS + 1) };
  }

  /** Its figures hold only while the agents' settings are those of one of its points. */
  resultUnder(policy: Policy): Tuned | undefined {
    const { result, session } = this;
    if (!result) return undefined;
    const { agents, cycles } = session.transcript;
    const settingsOf = (policy: Policy) => agents.map(({ name }) => settingsFor(policy, name));
    const settings = settingsOf(policy);
    const previewed = pointsOf(result).findIndex((point) =>
      isDeepStrictEqual(settingsOf(point.policy), settings),
    );
    return previewed < 0 ? "outdated" : { tuning: result, previewed, cycleCount: cycles.length };
  }
}
