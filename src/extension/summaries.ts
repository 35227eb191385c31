import { window, type ExtensionContext, type Uri } from "vscode";
import type { Handlers } from "../base/channel";
import { messageOf } from "../base/error";
import type { StoredSummaries, SummaryHostApi } from "../inspector/protocol";
import { withProgressBar } from "./progress";
import { pickWriter } from "./summary-models";
import type { WorkerClient } from "./worker-client";

/** The summaries that models wrote for one transcript, and the command that has them written. */
export class ModelSummaries {
  /** Set only while the command runs, so at any other time the worker has nothing to ask. */
  private active: (Omit<Handlers<SummaryHostApi>, "keep"> & { stop: AbortController }) | undefined;
  private readonly key: string;
  readonly stored: StoredSummaries;

  readonly handlers: Handlers<SummaryHostApi> = {
    complete: (prompt) => this.active?.complete(prompt) ?? null,
    progress: (cycle, share) => this.active?.progress(cycle, share),
    keep: (key, summary) => {
      const { workspaceState } = this.context;
      // Another inspector of the same transcript may have added some.
      Object.assign(this.stored, workspaceState.get(this.key), { [key]: summary });
      return workspaceState.update(this.key, this.stored);
    },
  };

  constructor(
    transcript: Uri,
    private readonly context: Pick<ExtensionContext, "secrets" | "workspaceState">,
  ) {
    this.key = `summaries:${transcript.toString()}`;
    this.stored = { ...context.workspaceState.get(this.key, {}) };
  }

  async write(worker: WorkerClient, column: string): Promise<void> {
    const writer = this.active ? undefined : await pickWriter(this.context.secrets);
    if (!writer) return;
    await withProgressBar(`Summarising ${column}`, async (report, token) => {
      const stop = new AbortController();
      token.onCancellationRequested(() => stop.abort());
      this.active = {
        stop,
        complete: (prompt) =>
          stop.signal.aborted
            ? null
            : writer.write(prompt, stop.signal).catch((error: unknown) => {
                if (stop.signal.aborted) return null;
                throw error;
              }),
        progress: (cycle, share) => report(`cycle ${cycle}`, share),
      };
      try {
        const { model, inputTokens } = writer;
        await worker.call("writeSummaries", column, { model, inputTokens });
      } catch (error) {
        // The page may be hidden by now, so the error goes in a notification.
        if (!stop.signal.aborted) void window.showErrorMessage(messageOf(error));
      } finally {
        this.active = undefined;
      }
    });
  }

  cancel(): void {
    this.active?.stop.abort();
  }
}
