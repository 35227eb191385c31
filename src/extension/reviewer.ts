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
    // A worker that has stopped is reported by the inspector.
    this.timer = setTimeout(
      () =>
        void worker.call("review").then(
          (review) => this.publish(review),
          () => undefined,
        ),
      REST_MS,
    );
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.problems.dispose();
  }

  private publish(review: Review): void {
    const { uri, lastWellFormed: text } = this.policy;
    this.show(review);
    this.problems.show(review.findings, uri && text !== undefined ? { uri, text } : undefined);
  }
}
