import { ProgressLocation, window, type CancellationToken } from "vscode";

/** Runs a task under a notification that can cancel it. The task reports the share that is done. */
export function withProgressBar(
  title: string,
  task: (
    report: (message: string, share: number) => void,
    token: CancellationToken,
  ) => Promise<void>,
): Thenable<void> {
  const options = { location: ProgressLocation.Notification, title, cancellable: true };
  return window.withProgress(options, (bar, token) => {
    let shown = 0;
    return task((message, share) => {
      bar.report({ message, increment: 100 * (share - shown) });
      shown = share;
    }, token);
  });
}
