import { ProgressLocation, window } from "vscode";
import type { WorkerClient } from "./worker-client";

/** Searches in short slices, between which the worker still answers the page. Cancelling keeps what was found. */
export function tune(worker: WorkerClient): Thenable<void> {
  const options = {
    location: ProgressLocation.Notification,
    title: "Looking for a better policy",
    cancellable: true,
  };
  return window.withProgress(options, async (bar, token) => {
    let shown = 0;
    for (let isFirst = true; ; isFirst = false) {
      const { tried, share } = await worker.call("tune", isFirst);
      if (share === 1 || token.isCancellationRequested) return;
      bar.report({ message: `${tried} tried`, increment: 100 * (share - shown) });
      shown = share;
    }
  });
}
