/** What an inspector shows: a file on disk or, through an address of our own, an editor's text. */
import { Uri, workspace, type TextDocument } from "vscode";
import { nameOf } from "./policy-files";

const TEXT_SCHEME = "context-inspector-text";

/** The address at which to inspect a document. Only a saved file can be read from disk. */
export function inspectable(uri: Uri): Uri {
  const isUnsaved = workspace.textDocuments.some(
    (document) => document.isDirty && document.uri.toString() === uri.toString(),
  );
  if (uri.scheme === TEXT_SCHEME || (uri.scheme === "file" && !isUnsaved)) return uri;
  return Uri.from({ scheme: TEXT_SCHEME, path: `/${nameOf(uri)}`, query: uri.toString() });
}

export class Origin {
  readonly uri: Uri;
  /** How errors name it. */
  readonly file: string;
  readonly isText: boolean;
  /** A new editor may take the address of one that was closed, and count its versions anew. */
  private read: { document: TextDocument; version: number } | undefined;

  constructor(address: Uri) {
    this.uri = address.scheme === TEXT_SCHEME ? Uri.parse(address.query) : address;
    this.isText = address.scheme !== "file";
    this.file = this.isText ? nameOf(this.uri) : this.uri.fsPath;
  }

  async text(): Promise<string | undefined> {
    if (!this.isText) return undefined;
    const document = await workspace.openTextDocument(this.uri);
    this.read = { document, version: document.version };
    return document.getText();
  }

  /** Always true of a file, which only the worker can check. A closed editor keeps its last text. */
  get mayHaveChanged(): boolean {
    return (
      !this.isText ||
      workspace.textDocuments.some(
        (document) =>
          document.uri.toString() === this.uri.toString() &&
          (document !== this.read?.document || document.version !== this.read.version),
      )
    );
  }
}
