import { ProgressLocation, window } from "vscode";
import { messageOf } from "../base/error";
import { download } from "../node/download";
import { WorkerClient } from "./worker-client";

/** Only a worker has the price library, and only the extension host may use the network. */
export async function updatePrices(): Promise<void> {
  const worker = new WorkerClient({}, () => {});
  try {
    const url = await worker.call("pricesUrl");
    const progress = { location: ProgressLocation.Notification, title: `Fetching ${url}` };
    const text = await window.withProgress(progress, () => download(url));
    const stored = await worker.call("storePrices", text, url);
    void window.showInformationMessage(`${stored} Inspectors opened from now on use them.`);
  } catch (error) {
    void window.showErrorMessage(messageOf(error));
  } finally {
    worker.dispose();
  }
}
