import type { Disposable } from "vscode";
import type { Review } from "../protocol";
import type { PolicyDraft } from "./policy-draft";
import { Problems } from "./problems";
import type { WorkerClient } from "./worker-client";

/** Findings take several replays, so they wait until the policy has been still for this long. */
const REST_MS = 400;

/** Keeps the page's findings, and those in Problems, in step with the preview. */
export class Reviewer implements Disposable {
  private readonly problems: Problems;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    transcriptName: string,
    private readonly policy: PolicyDraft,
    private readonly show: (review: Review) => void,
  ) {
    this.problems = new Problems(transcriptName);
  }

  schedule(worker: WorkerClient): void {
    clearTimeout(this.timer);
    const timer = (this.timer = setTimeout(() => {
      // A worker that has stopped is reported by the inspector.
      this.review(worker, () => this.timer === timer).catch((error: unknown) => {
        if (!worker.isStopped) throw error;
      });
    }, REST_MS));
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.problems.dispose();
  }

  private async review(worker: WorkerClient, isWanted: () => boolean): Promise<void> {
    let review;
    while (!review && isWanted()) review = await worker.call("review");
    if (review && isWanted()) this.publish(review);
  }

  private publish(review: Review): void {
    const { uri, lastWellFormed: text } = this.policy;
    this.show(review);
    this.problems.show(review.findings, uri && text !== undefined ? { uri, text } : undefined);
  }
}
