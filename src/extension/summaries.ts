import { ProgressLocation, window, type ExtensionContext, type Uri } from "vscode";
import type { Handlers } from "../base/channel";
import type { StoredSummaries, SummaryHostApi } from "../protocol";
import { pickWriter } from "./summary-models";
import type { WorkerClient } from "./worker-client";

/** The summaries that models wrote for one transcript, and the command that has them written. */
export class ModelSummaries {
  /** Set only while the command runs, so at any other time the worker has nothing to ask. */
  private active: Handlers<SummaryHostApi> | undefined;
  private readonly key: string;

  readonly handlers: Handlers<SummaryHostApi> = {
    complete: (prompt) => this.active?.complete(prompt) ?? null,
    progress: (cycle, share) => this.active?.progress(cycle, share),
  };

  constructor(
    transcript: Uri,
    private readonly context: Pick<ExtensionContext, "secrets" | "workspaceState">,
  ) {
    this.key = `summaries:${transcript.toString()}`;
  }

  get stored(): StoredSummaries {
    return this.context.workspaceState.get(this.key, {});
  }

  async write(worker: WorkerClient, column: string): Promise<void> {
    const writer = this.active ? undefined : await pickWriter(this.context.secrets);
    if (!writer) return;
    const options = {
      location: ProgressLocation.Notification,
      title: `Summarising ${column}`,
      cancellable: true,
    };
    await window.withProgress(options, async (bar, token) => {
      let shown = 0;
      this.active = {
        complete: (prompt) =>
          token.isCancellationRequested
            ? null
            : writer.write(prompt, token).catch((error: unknown) => {
                if (token.isCancellationRequested) return null;
                throw error;
              }),
        progress: (cycle, share) => {
          bar.report({ message: `cycle ${cycle}`, increment: 100 * (share - shown) });
          shown = share;
        },
      };
      try {
        const { model, inputTokens } = writer;
        await this.context.workspaceState.update(
          this.key,
          await worker.call("writeSummaries", column, { model, inputTokens }),
        );
      } finally {
        this.active = undefined;
      }
    });
  }
}
