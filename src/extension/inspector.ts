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
import { InputError, messageOf } from "../base/error";
import { latestOnly } from "../base/latest-only";
import type { FrameQuery, HostApi, InspectorState, PageApi, TranscriptInfo } from "../protocol";
import { copyRequest } from "./copy-request";
import { load } from "./loader";
import { askForCycle, pickColumns, pickRun, showDiff, showPlace, showText } from "./navigation";
import { Origin } from "./origin";
import { loadPage } from "./page";
import { PolicyDraft } from "./policy-draft";
import { nameOf, pickPolicy } from "./policy-files";
import { Reviewer } from "./reviewer";
import type { Snapshots } from "./snapshots";
import { ModelSummaries } from "./summaries";
import { tune } from "./tuning";
import { WorkerClient } from "./worker-client";

/** One open transcript: joins its page, its worker and its policy. */
export class Inspector implements Disposable {
  state: InspectorState = { status: "reading" };
  readonly page: Channel<PageApi>;
  readonly policy: PolicyDraft;
  private readonly summaries: ModelSummaries;
  private readonly reviewer: Reviewer;
  private worker: WorkerClient;
  private readonly origin: Origin;
  private readonly store: Memento;
  private reading: { transcript: TranscriptInfo; fault?: string } | undefined;
  private onScreen: FrameQuery | undefined;
  private policyFault: InputError | undefined;

  constructor(
    address: Uri,
    readonly panel: WebviewPanel,
    context: ExtensionContext,
    private readonly snapshots: Snapshots,
  ) {
    const { extensionUri, workspaceState } = context;
    this.origin = new Origin(address);
    this.store = workspaceState;
    const { uri } = this.origin;
    this.summaries = new ModelSummaries(uri, context);
    this.worker = this.startWorker();
    this.policy = new PolicyDraft(uri, workspaceState, () => void this.refresh());
    this.page = new Channel((packet) => void panel.webview.postMessage(packet), this.handlers());
    this.reviewer = new Reviewer(nameOf(uri), this.policy, (review) =>
      this.page.notify("showReview", review),
    );
    panel.webview.onDidReceiveMessage((packet: Packet) => this.page.receive(packet));
    loadPage(panel.webview, extensionUri);
    this.load(this.policy.restore());
  }

  async goToCycle(cycle?: number): Promise<void> {
    cycle ??= this.reading && (await askForCycle(this.reading.transcript.cycleCount));
    if (cycle) this.page.notify("goTo", cycle);
  }

  async choosePolicy(): Promise<void> {
    const source = await pickPolicy(this.origin.uri);
    if (source && (await this.settleDraft())) this.policy.choose(source);
  }

  async chooseRun(): Promise<void> {
    const run = await pickRun(await this.worker.call("runTitles"), this.run);
    if (!run || run === this.run) return;
    await this.store.update(this.runKey, run);
    this.reopen();
  }

  async savePolicy(): Promise<void> {
    await this.refresh();
    if (this.policyFault) throw new Error(`The policy was not saved. ${this.policyFault.message}`);
    await this.policy.save();
  }

  dispose(): void {
    this.page.close(new Error("The inspector was closed."));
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

  private handlers(): Handlers<HostApi> {
    return {
      frame: (query) => this.worker.call("frame", query),
      charts: (columns) => this.worker.call("charts", columns),
      detail: (row, position) => this.worker.call("detail", row, position),
      tools: (column) => this.worker.call("tools", column),
      search: (text, columns) => this.worker.call("search", text, columns),
      tune: () => tune(this.worker),
      copy: (text) => env.clipboard.writeText(text),
      squeeze: (column) => this.worker.call("squeeze", column),
      ready: () => this.show(this.state),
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
      editPolicy: (edits, onScreen) => {
        this.onScreen = onScreen;
        this.policy.edit(edits);
        return this.refresh();
      },
      savePolicy: () => this.savePolicy(),
      revertPolicy: () => this.policy.revert(),
      pickPolicy: () => this.choosePolicy(),
      showPolicyFile: () =>
        this.policy.uri &&
        showPlace(
          this.policyFault?.place.line ? this.policyFault.place : { file: this.policy.uri.fsPath },
        ),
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
      showDiff: (row, column, cycle) =>
        showDiff(this.worker, this.snapshots, row, { column, cycle }),
    };
  }

  private startWorker(): WorkerClient {
    const reading = (share: number) => {
      if (this.state.status === "reading") this.show({ status: "reading", share });
    };
    return new WorkerClient({ ...this.summaries.handlers, reading }, (cause) => this.fail(cause));
  }

  private reopen(): void {
    this.worker.dispose();
    this.worker = this.startWorker();
    this.reading = undefined;
    this.show({ status: "reading" });
    this.load();
  }

  private load(policyRestored?: Promise<void>): void {
    const { worker, origin, run } = this;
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
          await this.refresh();
        },
      },
    ).catch((error: unknown) => worker.isStopped || this.fail(error));
  }

  /** Previews the policy as it now stands. An invalid one leaves the last valid one in force. */
  private readonly refresh = latestOnly(async () => {
    const { reading, policy, worker, onScreen: query } = this;
    this.onScreen = undefined;
    if (!reading) return;
    try {
      let preview;
      try {
        preview = await worker.call("preview", policy.text(), policy.uri?.fsPath ?? policy.name);
        this.policyFault = undefined;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        this.policyFault = error;
        preview = await worker.call("previewLastValid");
      }
      const onScreen = query && { query, frame: await worker.call("frame", query) };
      // The panel names the policy, so its folder is left out.
      const error = this.policyFault?.message.replace(
        policy.uri?.fsPath ?? policy.name,
        () => policy.name,
      );
      const status = {
        name: policy.name,
        isFile: policy.uri !== undefined,
        isDefault: policy.isDefault,
        isDraft: policy.isDirty,
        isTypedIn: policy.typed !== undefined,
        error,
      };
      this.show({ status: "ready", ...reading, preview, policy: status, onScreen });
    } catch (error) {
      if (!worker.isStopped) this.fail(error);
    }
  });

  /** Asks what to do with unsaved edits. False if the user would rather keep them as they are. */
  private async settleDraft(): Promise<boolean> {
    if (!this.policy.isDirty) return true;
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
    if (state.status === "ready") this.reviewer.schedule(this.worker);
  }
}
