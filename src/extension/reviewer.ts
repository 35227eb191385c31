import type { Disposable, Uri } from "vscode";
import type { PolicyFault, Review } from "../inspector/protocol";
import type { PolicyProblem, Problems } from "./problems";
import type { WorkerClient } from "./worker-client";

/** Findings take several replays, so they wait until the policy has been still for this long. */
const REST_MS = 400;

/** A policy file as it was previewed. */
export interface Previewed {
  uri: Uri;
  text: string;
  faults: readonly PolicyFault[];
}

/** Keeps the page's findings, and those in Problems, in step with the preview. */
export class Reviewer implements Disposable {
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly transcriptName: string,
    private readonly problems: Problems,
    private readonly show: (review: Review) => void,
  ) {}

  schedule(worker: WorkerClient, file: Previewed | undefined): void {
    clearTimeout(this.timer);
    const timer = (this.timer = setTimeout(() => {
      // A worker that has stopped is reported by the inspector.
      this.review(worker, file, () => this.timer === timer).catch((error: unknown) => {
        if (!worker.isStopped) throw error;
      });
    }, REST_MS));
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.problems.show(this, undefined);
  }

  private async review(
    worker: WorkerClient,
    file: Previewed | undefined,
    isWanted: () => boolean,
  ): Promise<void> {
    let review;
    while (!review && isWanted()) review = await worker.call("review");
    if (!review || !isWanted()) return;
    this.show(review);
    this.problems.show(this, file && { ...file, problems: this.problemsIn(file, review) });
  }

  private problemsIn({ uri, faults }: Previewed, { findings }: Review): PolicyProblem[] {
    const { transcriptName } = this;
    return [
      ...faults.flatMap(({ place: { file, path }, reason, severity }) => {
        const message = severity === "error" ? reason : `${reason} (${transcriptName})`;
        return path && file === uri.fsPath ? [{ path, severity, message }] : [];
      }),
      ...findings.flatMap(({ path, rule, severity, agent, cycle, message }) => {
        const where = `${transcriptName}, ${agent}, cycle ${cycle}`;
        return path ? [{ path, rule, severity, message: `${message} (${where})` }] : [];
      }),
    ];
  }
}
