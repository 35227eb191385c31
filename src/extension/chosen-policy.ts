import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { Uri, window, workspace, type Disposable, type Memento } from "vscode";
import { rewriteFor, type PolicyChange, type SwitchedOff } from "../policy/changes";
import { isWellFormed } from "../policy/edits";
import { DEFAULT_POLICY, presetText } from "../policy/presets";
import { PolicyDocument } from "./policy-document";
import { nameOf, nearbyPolicies, ownPolicyOf, type PolicySource } from "./policy-files";
import { renamed } from "./renames";

interface Stored {
  source: PolicySource;
  /** Whether the user chose this source. The default is stored only while it has a draft. */
  chosen: boolean;
  /** The text of a changed preset, which has no document to hold its changes. */
  draft?: string;
}

/** The policy that an inspector previews: a file, or a preset that can be saved as one. */
export class ChosenPolicy implements Disposable {
  private document: PolicyDocument | undefined;
  private stored: Stored | undefined;
  private readonly key: string;
  private readonly renames: Disposable;

  constructor(
    private readonly transcript: Uri,
    private readonly store: Memento,
    private readonly onChange: () => void,
  ) {
    this.key = `policy:${transcript.toString()}`;
    this.stored = store.get(this.key);
    this.renames = workspace.onDidRenameFiles((event) => {
      const moved = this.uri && renamed(this.uri, event);
      if (moved) this.choose({ file: moved.fsPath });
    });
  }

  get uri(): Uri | undefined {
    return this.document?.uri;
  }

  get name(): string {
    return this.uri ? nameOf(this.uri) : this.preset;
  }

  get isDirty(): boolean {
    return this.document?.isDirty ?? this.stored?.draft !== undefined;
  }

  get isDefault(): boolean {
    return !this.document && !this.stored;
  }

  async restore(): Promise<void> {
    const { source, chosen, draft } = this.stored ?? {};
    const exists = source?.file === undefined || existsSync(source.file);
    if (exists && (chosen || draft)) return this.follow(source?.file);
    this.remember(undefined);
    const [nearest] = await nearbyPolicies(this.transcript);
    this.follow(nearest?.fsPath);
  }

  /** The policy's text, with any unsaved changes. Throws if its file cannot be read. */
  text(): string {
    return this.document?.text() ?? this.stored?.draft ?? presetText(this.preset);
  }

  choose(source: PolicySource): void {
    this.remember({ source, chosen: true });
    this.follow(source.file);
    this.onChange();
  }

  change(changes: readonly PolicyChange[]): void {
    if (!isWellFormed(this.text()))
      throw new Error(`${this.name} is not valid JSON, so the panel cannot change it.`);
    const known = this.store.get<SwitchedOff>(this.switchedOffKey, {});
    const switchedOff = { ...known };
    for (const change of changes) {
      const rewrite = rewriteFor(change, this.text(), switchedOff);
      if (this.document) this.document.change(rewrite);
      else this.setDraft(rewrite(this.text()));
    }
    if (!isDeepStrictEqual(switchedOff, known))
      void this.store.update(this.switchedOffKey, switchedOff);
  }

  async revert(): Promise<void> {
    if (this.document) await this.document.revert();
    else this.setDraft(presetText(this.preset));
    this.onChange();
  }

  /** A preset needs a new file, so the user is asked where. */
  async save(): Promise<void> {
    if (this.document) return this.document.save();
    const uri = await window.showSaveDialog({
      defaultUri: ownPolicyOf(this.transcript),
      title: "Save the context policy",
    });
    if (!uri) return;
    if (uri.fsPath === this.transcript.fsPath)
      throw new Error("That is the transcript. Choose another name for the policy.");
    await workspace.fs.writeFile(uri, Buffer.from(this.text()));
    const switchedOff = this.store.get(this.switchedOffKey);
    this.choose({ file: uri.fsPath });
    await this.store.update(this.switchedOffKey, switchedOff);
  }

  dispose(): void {
    this.document?.dispose();
    this.renames.dispose();
  }

  private get switchedOffKey(): string {
    return `switched-off:${(this.uri ?? this.transcript).toString()}`;
  }

  private remember(stored: Stored | undefined): void {
    this.stored = stored;
    void this.store.update(this.key, stored);
  }

  private get preset() {
    return this.stored?.source.preset ?? DEFAULT_POLICY;
  }

  private setDraft(text: string): void {
    const { preset, stored: { chosen = false } = {} } = this;
    const draft = text === presetText(preset) ? undefined : text;
    this.remember(chosen || draft ? { source: { preset }, chosen, draft } : undefined);
  }

  private follow(file: string | undefined): void {
    this.document?.dispose();
    this.document =
      file === undefined ? undefined : new PolicyDocument(Uri.file(file), this.onChange);
  }
}
