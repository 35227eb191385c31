import {
  env,
  window,
  type Disposable,
  type ExtensionContext,
  type Memento,
  type Uri,
  type WebviewPanel,
} from "vscode";
import { Channel, type Handlers, type Packet } from "../base/channel";
import { messageOf } from "../base/error";
import { latestOnly } from "../base/latest-only";
import type {
  FrameQuery,
  HostApi,
  InspectorState,
  PageApi,
  TranscriptInfo,
} from "../inspector/protocol";
import { ChosenPolicy } from "./chosen-policy";
import { copyPolicyUse, copyRequest } from "./copying";
import { load } from "./loader";
import { askForCycle, pickColumns, pickRun, showDiff, showPlace, showText } from "./navigation";
import { Origin } from "./origin";
import { loadPage } from "./page";
import { nameOf, pickPolicy } from "./policy-files";
import { previewPolicy } from "./preview";
import type { Problems } from "./problems";
import { withProgressBar } from "./progress";
import { Reviewer } from "./reviewer";
import type { Snapshots } from "./snapshots";
import { ModelSummaries } from "./summaries";
import { tabName } from "./tab-name";
import { threadFor, WorkerClient } from "./worker-client";

/** A cycle of one run in a file, both from 1. */
export interface Moment {
  readonly run: number;
  readonly cycle: number;
}

/** One open transcript: joins its page, its worker and its policy. */
export class Inspector implements Disposable {
  state: InspectorState = { status: "reading" };
  readonly page: Channel<PageApi>;
  private readonly policy: ChosenPolicy;
  private readonly summaries: ModelSummaries;
  private readonly reviewer: Reviewer;
  private worker: WorkerClient;
  readonly origin: Origin;
  private readonly store: Memento;
  private reading: { transcript: TranscriptInfo; fault?: string } | undefined;
  private onScreen: FrameQuery | undefined;
  private isTuning = false;
  /** Where to go once the page can show it. Hiding a tab ends its page. */
  private awaitedCycle: number | undefined;
  private hasPage = false;

  constructor(
    address: Uri,
    readonly panel: WebviewPanel,
    context: ExtensionContext,
    private readonly snapshots: Snapshots,
    problems: Problems,
  ) {
    const { extensionUri, workspaceState } = context;
    this.origin = new Origin(address);
    this.store = workspaceState;
    const { uri } = this.origin;
    this.summaries = new ModelSummaries(uri, context);
    this.worker = this.startWorker();
    this.policy = new ChosenPolicy(uri, workspaceState, () => void this.refresh());
    this.page = new Channel((packet) => void panel.webview.postMessage(packet), this.handlers());
    this.reviewer = new Reviewer(nameOf(uri), problems, (review) =>
      this.page.notify("showReview", review),
    );
    panel.webview.onDidReceiveMessage((packet: Packet) => this.page.receive(packet));
    panel.onDidChangeViewState(() => (this.hasPage &&= panel.visible));
    loadPage(panel.webview, extensionUri);
    this.load(this.policy.restore());
  }

  async goToCycle(cycle?: number): Promise<void> {
    cycle ??= this.reading && (await askForCycle(this.reading.transcript.cycleCount));
    if (cycle) this.page.notify("goTo", cycle);
  }

  async goTo({ run, cycle }: Moment): Promise<void> {
    await this.switchTo(run);
    this.awaitedCycle = cycle;
    this.show(this.state);
  }

  async choosePolicy(): Promise<void> {
    const source = await pickPolicy(this.origin.uri);
    if (source && (await this.settleDraft())) this.policy.choose(source);
  }

  async chooseRun(): Promise<void> {
    if (!this.reading) return void window.showInformationMessage("No run of this file is open.");
    const shown = this.reading.transcript.run?.number ?? 1;
    const run = await pickRun(await this.worker.call("runTitles"), shown);
    if (run) await this.switchTo(run);
  }

  /** A live agent reads the policy from disk, so changes are saved first. */
  async usePolicy(): Promise<void> {
    const { policy, reading } = this;
    if (!reading) return;
    await this.checkPolicy("The policy cannot be used");
    if (policy.isDirty) {
      const question = `Save the changes to ${policy.name}, so that an agent can use them?`;
      if (await window.showInformationMessage(question, { modal: true }, "Save"))
        await policy.save();
      if (policy.isDirty) return;
    }
    await copyPolicyUse(policy.uri?.fsPath ?? policy.name, reading.transcript.format);
  }

  async revertPolicy(): Promise<void> {
    await this.policy.revert();
    this.panel.reveal();
  }

  dispose(): void {
    this.page.close(new Error("The inspector was closed."));
    this.summaries.cancel();
    this.worker.dispose();
    this.policy.dispose();
    this.reviewer.dispose();
  }

  private get runKey(): string {
    return `run:${this.origin.uri.toString()}`;
  }

  private get run(): number {
    return this.store.get(this.runKey, 1);
  }

  private async switchTo(run: number): Promise<void> {
    if (run === (this.reading?.transcript.run?.number ?? this.run)) return;
    await this.store.update(this.runKey, run);
    this.reopen();
  }

  private handlers(): Handlers<HostApi> {
    return {
      frame: (query) => this.worker.call("frame", query),
      books: (charted) => this.worker.call("books", charted),
      detail: (row, position) => this.worker.call("detail", row, position),
      contents: (query) => this.worker.call("contents", query),
      appraisedContents: (query, editable) =>
        this.worker.call("appraisedContents", query, editable),
      tools: (column) => this.worker.call("tools", column),
      search: (text, columns) => this.worker.call("search", text, columns),
      tune: () => this.tune(),
      copy: (text) => env.clipboard.writeText(text),
      squeeze: (column) => this.worker.call("squeeze", column),
      ready: () => {
        this.hasPage = true;
        this.show(this.state);
        // A page that was hidden has forgotten its findings.
        void this.refresh();
      },
      reopen: async () => {
        // The fault may be in the run that was chosen, and the picker needs one that opens.
        if (!this.worker.isStopped) await this.store.update(this.runKey, undefined);
        this.reopen();
      },
      cancel: () => {
        this.worker.dispose();
        this.show({ status: "cancelled" });
      },
      pickRun: () => this.chooseRun(),
      editPolicy: (changes, onScreen) => {
        this.onScreen = onScreen;
        this.policy.change(changes);
        return this.refresh();
      },
      savePolicy: () => this.savePolicy(),
      revertPolicy: () => this.revertPolicy(),
      usePolicy: () => this.usePolicy(),
      pickPolicy: () => this.choosePolicy(),
      showPolicyFile: (place) =>
        this.policy.uri && showPlace(place ?? { file: this.policy.uri.fsPath }),
      askForCycle: () => this.goToCycle(),
      pickColumns,
      copyRequest: (column, cycle) => copyRequest(this.worker, column, cycle),
      writeSummaries: (column) => this.summaries.write(this.worker, column).then(this.refresh),
      showSource: async (index) =>
        showPlace(
          await this.worker.call("locate", index),
          this.origin.isText ? this.origin.uri : undefined,
        ),
      showText: (row, position) => showText(this.worker, this.snapshots, row, position),
      showDiff: (row, column, cycle) => showDiff(this.worker, this.snapshots, row, column, cycle),
    };
  }

  private startWorker(): WorkerClient {
    const reading = (share: number) => {
      if (this.state.status === "reading") this.show({ status: "reading", share });
    };
    return new WorkerClient(
      { ...this.summaries.handlers, reading },
      (cause) => this.fail(cause),
      threadFor(this.origin.file),
    );
  }

  private reopen(): void {
    this.summaries.cancel();
    this.worker.dispose();
    this.worker = this.startWorker();
    this.reading = undefined;
    this.show({ status: "reading" });
    this.load();
  }

  private load(policyRestored?: Promise<void>): void {
    const { worker, origin, run } = this;
    if (this.snapshots.hasLost(origin.uri))
      return this.fail(
        "Copied text is not kept on disk. Copy it, and inspect the clipboard again.",
      );
    load(
      worker,
      origin,
      { run, summaries: this.summaries.stored },
      {
        show: (state) => this.show(state),
        isWatching: () => this.panel.visible,
        preview: async (transcript, fault) => {
          await policyRestored;
          this.reading = { transcript, fault };
          const name = tabName(nameOf(origin.uri), transcript.title);
          if (name) this.panel.title = name;
          await this.refresh();
        },
      },
    ).catch((error: unknown) => worker.isStopped || this.fail(error));
  }

  /** Previews the policy as it now stands. */
  private readonly refresh = latestOnly(async () => {
    const { reading, policy, worker, onScreen } = this;
    this.onScreen = undefined;
    if (!reading) return;
    try {
      const { file, ...previewed } = await previewPolicy(worker, policy, onScreen);
      this.show({ status: "ready", ...reading, ...previewed, isTuning: this.isTuning });
      this.reviewer.schedule(worker, file);
    } catch (error) {
      if (!worker.isStopped) this.fail(error);
    }
  });

  /** Searches in short slices, between which the worker still answers the page. Cancelling keeps what was found. */
  private async tune(): Promise<void> {
    if (this.isTuning) return;
    this.isTuning = true;
    try {
      await this.refresh();
      const { worker } = this;
      await withProgressBar("Looking for a better policy", async (report, token) => {
        for (let isFirst = true; ; isFirst = false) {
          const { tried, share } = await worker.call("tune", isFirst);
          if (share === 1 || token.isCancellationRequested) return;
          report(`${tried} tried`, share);
        }
      });
    } finally {
      this.isTuning = false;
      await this.refresh();
    }
  }

  private async savePolicy(): Promise<void> {
    await this.checkPolicy("The policy was not saved");
    await this.policy.save();
  }

  private async checkPolicy(consequence: string): Promise<void> {
    await this.refresh();
    const { faults = [] } = this.state.status === "ready" ? this.state.policy : {};
    const fault = faults.find(({ severity }) => severity === "error");
    if (fault) throw new Error(`${consequence}: ${fault.reason}`);
  }

  /** Asks what to do with a changed preset. False if the user would rather keep it as it is. */
  private async settleDraft(): Promise<boolean> {
    // A file's changes stay in its own tab.
    if (this.policy.uri || !this.policy.isDirty) return true;
    const question = `Save the changes to ${this.policy.name}?`;
    const answer = await window.showWarningMessage(question, { modal: true }, "Save", "Don't Save");
    if (answer === "Save") await this.savePolicy();
    return answer === "Don't Save" || !this.policy.isDirty;
  }

  private fail(error: unknown): void {
    this.show({ status: "failed", message: messageOf(error) });
  }

  private show(state: InspectorState): void {
    this.state = state;
    this.page.notify("show", state);
    if (!this.awaitedCycle || !this.hasPage || state.status !== "ready") return;
    this.page.notify("goTo", this.awaitedCycle);
    this.awaitedCycle = undefined;
  }
}
