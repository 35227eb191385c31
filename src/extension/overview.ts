/** The Overview's tab: it gathers ledgers as they are read, and answers its page from them. */
import { homedir } from "node:os";
import { extname, join } from "node:path";
import { env, Uri, ViewColumn, window, workspace, type WebviewPanel } from "vscode";
import { spendingHtml, spendingMarkdown } from "../analysis/reports/spending-exports";
import type { Ledger } from "../analysis/spending/ledger";
import { overviewOf, runsBehind, builderOf } from "../analysis/spending/overview";
import type { Report } from "../analysis/spending/report";
import { Channel, type Handlers, type Packet } from "../base/channel";
import { messageOf } from "../base/error";
import type {
  OverviewHostApi,
  OverviewPageApi,
  OverviewStatus,
  Scope,
} from "../inspector/overview-protocol";
import { ownLogs, readLedgers } from "../node/spending";
import type { Editors } from "./editors";
import { loadPage } from "./page";
import { WORKSPACE } from "./transcripts-view";
import { Describer } from "./worker-client";

/** The page adds everything up again each time, so it is told of progress no more often. */
const PROGRESS_MS = 400;

const EXPORTS: Record<string, (report: Report) => string> = {
  ".md": (report) => `${spendingMarkdown(report).join("\n")}\n`,
  ".json": (report) => `${JSON.stringify(report, null, 2)}\n`,
};

export class OverviewTab {
  isClosed = false;
  private readonly panel: WebviewPanel = window.createWebviewPanel(
    "contextInspector.overview",
    "Overview",
    ViewColumn.Active,
  );
  private readonly page = new Channel<OverviewPageApi>(
    (packet) => void this.panel.webview.postMessage(packet),
    this.handlers(),
  );
  private ledgers: Ledger[] = [];
  private reading: OverviewStatus | undefined;
  private cancellation = new AbortController();
  private readonly describer = new Describer();

  constructor(
    extensionUri: Uri,
    private readonly editors: Editors,
  ) {
    const { panel } = this;
    panel.iconPath = Uri.joinPath(extensionUri, "media", "icon.svg");
    panel.webview.onDidReceiveMessage((packet: Packet) => this.page.receive(packet));
    panel.onDidDispose(() => {
      this.isClosed = true;
      this.cancellation.abort();
      this.describer.stop();
      this.page.close(new Error("The Overview was closed."));
    });
    loadPage(panel.webview, extensionUri, "overview");
  }

  reveal(scope: Scope): void {
    this.panel.reveal();
    void this.read(scope);
  }

  private handlers(): Handlers<OverviewHostApi> {
    return {
      ready: () => this.show({}),
      read: (scope) => void this.read(scope),
      cancel: () => {
        this.cancellation.abort();
        this.show({ status: "cancelled" });
      },
      overview: (filter) => overviewOf(this.ledgers, filter),
      runs: (filter, source) => runsBehind(this.ledgers, filter, source),
      title: async (file) => (await this.describer.describe([file]))[0]?.title,
      open: ({ file, run = 1, cycle }) => this.editors.open(Uri.file(file), { run, cycle }),
      copy: (text) => env.clipboard.writeText(text),
      export: (filter) => exportReport(builderOf(this.ledgers, filter).report()),
    };
  }

  private async read(scope: Scope): Promise<void> {
    this.cancellation.abort();
    const { signal } = (this.cancellation = new AbortController());
    const ledgers = (this.ledgers = [] as Ledger[]);
    this.reading = { scope, status: "reading", done: 0, count: 0 };
    this.show({});
    let shownAt = Date.now();
    try {
      const files = await (scope === "own" ? ownLogs() : WORKSPACE.files());
      for await (const [ledger, progress] of readLedgers(files, signal)) {
        // Most JSON in a workspace was never meant for a log.
        const isStray = scope === "workspace" && ledger.file.endsWith(".json");
        if (ledger.runs.length > 0 || !isStray) ledgers.push(ledger);
        this.reading = { ...this.reading, ...progress };
        if (Date.now() - shownAt < PROGRESS_MS) continue;
        shownAt = Date.now();
        this.show({});
      }
      if (!signal.aborted) this.show({ status: "done" });
    } catch (error) {
      if (!signal.aborted) this.show({ status: "failed", fault: messageOf(error) });
    }
  }

  private show(change: Partial<OverviewStatus>): void {
    if (this.reading) this.page.notify("show", (this.reading = { ...this.reading, ...change }));
  }
}

async function exportReport(report: Report): Promise<void> {
  const folder = workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
  const uri = await window.showSaveDialog({
    title: "Export the Overview",
    defaultUri: Uri.file(join(folder, "spending.html")),
    filters: { HTML: ["html"], Markdown: ["md"], JSON: ["json"] },
  });
  if (!uri) return;
  const write = EXPORTS[extname(uri.path).toLowerCase()] ?? spendingHtml;
  await workspace.fs.writeFile(uri, Buffer.from(write(report)));
}
