/** What a client's calls have cost, and what its policy has saved. */
import type { Cost } from "../base/cost";
import { costOfCall } from "../cache/bill";
import { LIST_PRICES } from "../cache/pricing";
import { catalogueOf } from "../models/catalogue";
import type { Policy } from "../policy/schema";
import type { Cycle } from "../transcript/transcript";
import type { Tally } from "./api";
import type { LiveConversation } from "./live-conversation";

const MOST_RECORDINGS = 1000;

export class RunningTally {
  private readonly totals = { calls: 0, cost: 0, unpricedCalls: 0 };
  private readonly recordings: string[] = [];
  /** What was saved in the conversations that have been let go. */
  private saved: Cost = null;

  addRecording(file: string): void {
    if (this.recordings.push(file) > MOST_RECORDINGS) this.recordings.shift();
  }

  addCall(cycle: Cycle, policy: Policy): void {
    const cost = reportedCost(cycle, policy);
    this.totals.calls++;
    if (cost === null) this.totals.unpricedCalls++;
    else this.totals.cost += cost;
  }

  close({ saving }: LiveConversation): void {
    this.saved = plus(this.saved, saving);
  }

  totalsWith(open: readonly LiveConversation[]): Omit<Tally, "folder"> {
    const saving = open.map((live) => live.saving).reduce(plus, this.saved);
    return { ...this.totals, saving, recordings: [...this.recordings] };
  }
}

/** Unlike `totalOf`, this leaves out a conversation that has no price. */
const plus = (a: Cost, b: Cost) => (a === null ? b : a + (b ?? 0));

/** At list prices, unless the policy has its own. */
function reportedCost({ usage, model }: Cycle, policy: Policy): Cost {
  if (!usage) return null;
  const findModel = catalogueOf(policy);
  const call = { model: findModel(policy.model ?? model), time: 0 };
  return costOfCall(usage, usage.inner, call, { findModel, pricing: LIST_PRICES });
}
