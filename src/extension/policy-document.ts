import { dirname } from "node:path";
import {
  commands,
  Disposable,
  Range,
  RelativePattern,
  TextDocumentSaveReason,
  Uri,
  ViewColumn,
  window,
  workspace,
  WorkspaceEdit,
  type TextDocument,
} from "vscode";
import { messageOf } from "../base/error";
import { latestOnly } from "../base/latest-only";
import { readText } from "../node/files";
import type { Revision, Rewrite } from "../policy/changes";
import { nameOf } from "./policy-files";

/** Changes reach the document once they rest for this long, so a drag is one step to undo. */
const REST_MS = 250;
/** An edit is refused if the document changed while it was on its way. */
const WRITE_ATTEMPTS = 3;

/**
 * A policy file, changed through its text document as if by typing. So VS Code keeps what is
 * unsaved, shares it between inspectors, and asks before a save would overwrite a newer file.
 */
export class PolicyDocument implements Disposable {
  /** Changes that are not in the document yet. Previews do not wait for them to be written. */
  private pending: Rewrite[] = [];
  /** The text before and after the pending changes. */
  private ahead: Revision | undefined;
  /** What the panel has done to the document since anyone else changed it. */
  private tweak: Revision | undefined;
  private reported: string | undefined;
  private timer: NodeJS.Timeout | undefined;
  private readonly watching: Disposable;

  constructor(
    readonly uri: Uri,
    private readonly onChange: () => void,
  ) {
    const notice = (changed: Uri) => this.is(changed) && this.reportChange();
    const watcher = workspace.createFileSystemWatcher(
      new RelativePattern(Uri.file(dirname(uri.fsPath)), "*"),
    );
    this.watching = Disposable.from(
      watcher,
      watcher.onDidChange(notice),
      watcher.onDidCreate(notice),
      watcher.onDidDelete(notice),
      workspace.onDidChangeTextDocument(({ document }) => notice(document.uri)),
      workspace.onDidSaveTextDocument(({ uri }) => notice(uri)),
      workspace.onDidCloseTextDocument(({ uri }) => notice(uri)),
      workspace.onWillSaveTextDocument(({ document, reason }) => {
        if (this.is(document.uri) && reason !== TextDocumentSaveReason.Manual)
          void this.reportAutoSave(document);
      }),
    );
  }

  get isDirty(): boolean {
    return this.pending.length > 0 || this.unsaved !== undefined;
  }

  /** Throws if the file cannot be read. */
  text(): string {
    const before = this.unsaved?.getText() ?? readText(this.uri.fsPath);
    if (this.ahead?.before !== before)
      this.ahead = { before, after: this.pending.reduce((text, rewrite) => rewrite(text), before) };
    return this.ahead.after;
  }

  change(rewrite: Rewrite): void {
    const after = rewrite(this.text());
    this.ahead &&= { ...this.ahead, after };
    this.pending.push(rewrite);
    this.reported = this.state;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.writeOrReport(), REST_MS);
  }

  async save(): Promise<void> {
    await this.write();
    const { unsaved } = this;
    if (unsaved && !(await unsaved.save()) && unsaved.isDirty)
      throw new Error(`${nameOf(this.uri)} was not saved. Your changes are still in its tab.`);
  }

  async revert(): Promise<void> {
    [this.pending, this.ahead] = [[], undefined];
    // Waits for a write that may be on its way.
    await this.write();
    if (this.unsaved) await readAgain(this.unsaved);
  }

  dispose(): void {
    this.watching.dispose();
    this.writeOrReport();
  }

  private is({ scheme, fsPath }: Uri): boolean {
    return scheme === this.uri.scheme && fsPath === this.uri.fsPath;
  }

  private get unsaved(): TextDocument | undefined {
    return workspace.textDocuments.find(({ uri, isDirty }) => isDirty && this.is(uri));
  }

  private get state(): string {
    try {
      return `${this.isDirty} ${this.text()}`;
    } catch (error) {
      return messageOf(error);
    }
  }

  /** Our own edits come back as events, and previewing them again would slow a drag down. */
  private reportChange(): void {
    const { reported, state } = this;
    this.reported = state;
    if (state !== reported) this.onChange();
  }

  private writeOrReport(): void {
    this.write().catch((error: unknown) => window.showErrorMessage(messageOf(error)));
  }

  private readonly write = latestOnly(async () => {
    clearTimeout(this.timer);
    for (let attempt = 1; this.pending.length > 0; attempt++) {
      const document = await workspace.openTextDocument(this.uri);
      // VS Code does not watch a file outside the workspace, and would report its stale text as a conflict.
      if (!document.isDirty && isBehind(document)) await readAgain(document);
      const [before, after, count] = [document.getText(), this.text(), this.pending.length];
      const edit = new WorkspaceEdit();
      edit.replace(this.uri, new Range(0, 0, document.lineCount, 0), after);
      if (after === before || (await workspace.applyEdit(edit))) {
        this.pending.splice(0, count);
        this.ahead = undefined;
        const { tweak } = this;
        this.tweak = {
          before: tweak?.after === before ? tweak.before : before,
          after: document.getText(),
        };
        return this.reportChange();
      }
      if (attempt === WRITE_ATTEMPTS) throw new Error(`${nameOf(this.uri)} could not be changed.`);
    }
  });

  /** Auto Save is off for policies, but not for a file of another name, or if the user says so. */
  private async reportAutoSave(document: TextDocument): Promise<void> {
    const { tweak } = this;
    if (tweak?.after !== document.getText() || tweak.after === tweak.before) return;
    const message = `Auto Save wrote the inspector's changes to ${nameOf(this.uri)}.`;
    if (await window.showWarningMessage(message, "Undo")) {
      this.change((text) => (text === tweak.after ? tweak.before : text));
      this.onChange();
    }
  }
}

/** A document has one kind of line ending, whatever its file has. */
const isBehind = (document: TextDocument) =>
  document.getText().replaceAll("\r", "") !== readText(document.uri.fsPath).replaceAll("\r", "");

/** VS Code reverts only the active editor, so the document is shown for a moment. */
async function readAgain(document: TextDocument): Promise<void> {
  const run = (command: string) =>
    window.activeTextEditor?.document === document && commands.executeCommand(command);
  const shown = window.visibleTextEditors.find((editor) => editor.document === document);
  await window.showTextDocument(document, shown?.viewColumn ?? ViewColumn.Beside);
  await run("workbench.action.files.revert");
  if (!shown) await run("workbench.action.closeActiveEditor");
}
