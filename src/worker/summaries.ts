/** Summaries that a model has written for this transcript, by what they summarise. */
import { createHash } from "node:crypto";
import type { SummaryRequest } from "../engine/fold";
import { Replayer, type Replay } from "../engine/replay";
import type { StoredSummaries } from "../protocol";
import { foldedText, summaryByModel, type Summariser } from "../summary/by-model";
import type { Sizes } from "../tokens/sizes";
import type { Summary } from "../transcript/transcript";

function keyOf(request: SummaryRequest, sizes: Sizes): string {
  const content = JSON.stringify([request.previous, foldedText(request, sizes), request.maxTokens]);
  return createHash("sha256").update(content).digest("base64url");
}

export class Summaries {
  private readonly written: Map<string, Summary>;

  constructor(stored: StoredSummaries) {
    this.written = new Map(Object.entries(stored));
  }

  readonly find = (request: SummaryRequest, sizes: Sizes): Summary | undefined =>
    this.written.size > 0 ? this.written.get(keyOf(request, sizes)) : undefined;

  /** What is worth keeping for another day. A failure is shown until the tab closes, and tried again on request. */
  get stored(): StoredSummaries {
    return Object.fromEntries([...this.written].filter(([, { failure }]) => !failure));
  }

  /** Replays a run, asking the model for each summary that it has not written yet. */
  async write(run: Replay, summariser: Summariser, onStep: (step: number) => void): Promise<void> {
    const replayer = new Replayer(run);
    for (let plan; (plan = replayer.plan());) {
      const request = plan.summary;
      let summary = request && run.summarise(request, replayer.step);
      if (request && summary?.origin !== "model") {
        onStep(replayer.step);
        summary = await summaryByModel(request, run.sizes, summariser);
        this.written.set(keyOf(request, run.sizes), summary);
      }
      replayer.commit(plan, summary);
    }
  }
}
