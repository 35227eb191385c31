import { copyFile, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { commands, ProgressLocation, Uri, window, type ExtensionContext } from "vscode";
import { messageOf } from "../base/error";
import { COLUMN_COMMANDS, STEP_COMMANDS, type InspectorState } from "../inspector/protocol";
import { download } from "../node/download";
import { Editors } from "./editors";
import { OverviewTab } from "./overview";
import { servePolicyLanguage } from "./policy-language";
import { Problems } from "./problems";
import { followRenames } from "./renames";
import { setUpEndpoint } from "./summary-models";
import { TranscriptsView } from "./transcripts-view";
import { WorkerClient } from "./worker-client";

const SAMPLE = "synthetic-coding.transcript.jsonl";

/** What tests in the extension host can observe, since they cannot see into a webview. */
export interface Exports {
  activeState(): InspectorState | undefined;
}

export function activate(context: ExtensionContext): Exports {
  const problems = new Problems();
  const editors = new Editors(context, problems);
  const transcripts = new TranscriptsView();
  const register = (name: string, run: (argument?: unknown) => unknown) =>
    context.subscriptions.push(commands.registerCommand(`contextInspector.${name}`, run));
  context.subscriptions.push(
    editors,
    transcripts,
    servePolicyLanguage(problems),
    followRenames(context.workspaceState),
    problems,
  );

  register("inspect", async (argument) => {
    const uri = argument instanceof Uri ? argument : await chooseTranscript();
    if (uri) await editors.open(uri);
  });
  register("openSample", async () => editors.open(await installSample(context)));
  register("inspectClipboard", () => editors.openClipboard());
  register("refreshTranscripts", () => transcripts.refresh());
  register("showLocalLogs", () => transcripts.showLocalLogs(true));
  register("hideLocalLogs", () => transcripts.showLocalLogs(false));
  let overview: OverviewTab | undefined;
  register("showOverview", () => {
    if (!overview || overview.isClosed) overview = new OverviewTab(context.extensionUri, editors);
    overview.reveal(transcripts.showsLocalLogs ? "own" : "workspace");
  });
  register("chooseRun", () => editors.active?.chooseRun());
  register("choosePolicy", () => editors.active?.choosePolicy());
  register("usePolicy", () => editors.active?.usePolicy());
  register("savePolicy", () => editors.active?.page.notify("save"));
  register("revertPolicy", () => editors.active?.revertPolicy());
  register("goToCycle", (cycle) =>
    editors.active?.goToCycle(typeof cycle === "number" ? cycle : undefined),
  );
  for (const command of STEP_COMMANDS)
    register(command, () => editors.active?.page.notify("step", command));
  for (const command of COLUMN_COMMANDS)
    register(command, () => editors.active?.page.notify("forFocusedColumn", command));
  register("setUpEndpoint", () => setUpEndpoint(context.secrets));
  register("updatePrices", updatePrices);

  return { activeState: () => editors.active?.state };
}

/** The file in the active editor, unless it is plainly no transcript; then the user is asked. */
async function chooseTranscript(): Promise<Uri | undefined> {
  // A tab has the address even of a file too large for a text document.
  const { uri } = (window.tabGroups.activeTabGroup.activeTab?.input ?? {}) as { uri?: Uri };
  if (uri && !uri.path.endsWith(".context-policy.json")) return uri;
  const picked = await window.showOpenDialog({ title: "Inspect Context", openLabel: "Inspect" });
  return picked?.[0];
}

/** Copies the sample to where a policy can be saved beside it. */
async function installSample({ extensionPath, globalStorageUri }: ExtensionContext): Promise<Uri> {
  const folder = join(globalStorageUri.fsPath, "coding-sample");
  await mkdir(folder, { recursive: true });
  await copyFile(join(extensionPath, "media", "samples", "coding", SAMPLE), join(folder, SAMPLE));
  return Uri.file(join(folder, SAMPLE));
}

/** Only a worker has the price library, and only the extension host may use the network. */
async function updatePrices(): Promise<void> {
  const worker = new WorkerClient();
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
