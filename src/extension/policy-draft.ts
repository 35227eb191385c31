import { dirname } from "node:path";
import {
  Disposable,
  Range,
  RelativePattern,
  Uri,
  window,
  workspace,
  WorkspaceEdit,
  type Memento,
} from "vscode";
import { readText } from "../node/files";
import { addEdit, applyDraft, isWellFormed, rebase, type PolicyEdit } from "../policy/edits";
import { DEFAULT_WHAT_IF, presetText } from "../policy/presets";
import { nameOf, nearbyPolicies, ownPolicyOf, type PolicySource } from "./policy-files";

interface Stored {
  source: PolicySource;
  /** The user chose it. Otherwise it was the nearest, and is kept only while it has edits. */
  chosen: boolean;
  edits: readonly PolicyEdit[];
}

/**
 * The policy that an inspector previews: a file or preset, with the panel's unsaved edits over it.
 * A read-only editor has no dirty state, so the edits are kept in workspace state.
 */
export class PolicyDraft implements Disposable {
  private source: PolicySource = { preset: DEFAULT_WHAT_IF };
  private chosen = false;
  private edits: readonly PolicyEdit[] = [];
  /** The file's own text, as it last was when it parsed. */
  lastWellFormed: string | undefined;
  private watching: Disposable | undefined;
  private readonly key: string;

  constructor(
    private readonly transcript: Uri,
    private readonly store: Memento,
    private readonly onChange: () => void,
  ) {
    this.key = `policy:${transcript.toString()}`;
  }

  get uri(): Uri | undefined {
    return this.source.file === undefined ? undefined : Uri.file(this.source.file);
  }

  get name(): string {
    return this.source.file === undefined ? this.source.preset : nameOf(Uri.file(this.source.file));
  }

  /** The file's text in an editor, if that has changes that are not saved. */
  get typed(): string | undefined {
    return workspace.textDocuments
      .find(({ uri, isDirty }) => isDirty && uri.fsPath === this.source.file)
      ?.getText();
  }

  get isDirty(): boolean {
    return this.edits.length > 0;
  }

  get isDefault(): boolean {
    return !this.uri && !this.chosen && !this.isDirty;
  }

  async restore(): Promise<void> {
    const stored = this.store.get<Stored>(this.key);
    this.edits = stored?.edits ?? [];
    if (
      stored &&
      (stored.source.file === undefined || (await exists(Uri.file(stored.source.file))))
    ) {
      this.chosen = stored.chosen;
      return this.follow(stored.source);
    }
    const [nearest] = await nearbyPolicies(this.transcript);
    if (nearest) this.follow({ file: nearest.fsPath });
  }

  /** The policy's text with the edits applied. Throws if its file cannot be read. */
  text(): string {
    const base = this.baseText();
    if (!isWellFormed(base)) return base;
    if (this.lastWellFormed !== undefined && this.lastWellFormed !== base) {
      this.setEdits(rebase(this.edits, this.lastWellFormed, base));
    }
    this.lastWellFormed = base;
    return applyDraft(base, this.edits);
  }

  choose(source: PolicySource): void {
    this.follow(source);
    this.chosen = true;
    this.revert();
  }

  edit(edits: readonly PolicyEdit[]): void {
    const base = this.lastWellFormed ?? "";
    this.setEdits(
      edits.reduce<readonly PolicyEdit[]>((draft, edit) => addEdit(base, draft, edit), this.edits),
    );
  }

  revert(): void {
    this.setEdits([]);
    this.onChange();
  }

  /** Writes the draft to its file. A preset's draft needs a new file, so the user is asked where. */
  async save(): Promise<void> {
    const text = this.text();
    if (!isWellFormed(text))
      throw new Error(`${this.name} is not valid JSON, so the draft cannot be saved into it.`);
    if (this.uri) {
      await replaceDocument(this.uri, text);
      return this.revert();
    }
    const uri = await window.showSaveDialog({
      defaultUri: ownPolicyOf(this.transcript),
      title: "Save the context policy",
    });
    if (!uri) return;
    if (uri.fsPath === this.transcript.fsPath)
      throw new Error("That is the transcript. Choose another name for the policy.");
    await workspace.fs.writeFile(uri, Buffer.from(text));
    this.choose({ file: uri.fsPath });
  }

  dispose(): void {
    this.watching?.dispose();
  }

  /** What is typed in an editor counts, saved or not. */
  private baseText(): string {
    const { source } = this;
    if (source.file === undefined) return presetText(source.preset);
    return this.typed ?? readText(source.file);
  }

  private setEdits(edits: readonly PolicyEdit[]): void {
    this.edits = edits;
    const { source, chosen } = this;
    const stored: Stored | undefined =
      chosen || this.isDirty ? { source, chosen, edits } : undefined;
    void this.store.update(this.key, stored);
  }

  private follow(source: PolicySource): void {
    this.source = source;
    this.lastWellFormed = undefined;
    this.watching?.dispose();
    const { file } = source;
    if (file === undefined) return;
    const notice = (uri: Uri) => uri.fsPath === file && this.onChange();
    const watcher = workspace.createFileSystemWatcher(
      new RelativePattern(Uri.file(dirname(file)), "*"),
    );
    this.watching = Disposable.from(
      watcher,
      watcher.onDidChange(notice),
      watcher.onDidCreate(notice),
      watcher.onDidDelete(notice),
      workspace.onDidChangeTextDocument(({ document }) => notice(document.uri)),
      workspace.onDidSaveTextDocument(({ uri }) => notice(uri)),
      workspace.onDidCloseTextDocument(({ uri }) => notice(uri)),
    );
  }
}

function exists(uri: Uri): Thenable<boolean> {
  return workspace.fs.stat(uri).then(
    () => true,
    () => false,
  );
}

/** Saves through the editor's document, so that an open editor, its undo and its encoding all hold. */
async function replaceDocument(uri: Uri, text: string): Promise<void> {
  const document = await workspace.openTextDocument(uri);
  const edit = new WorkspaceEdit();
  edit.replace(uri, new Range(0, 0, document.lineCount, 0), text);
  const saved = (await workspace.applyEdit(edit)) && ((await document.save()) || !document.isDirty);
  if (!saved) throw new Error(`${nameOf(uri)} could not be saved.`);
}
