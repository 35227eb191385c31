import { Disposable, Uri, workspace } from "vscode";

const SCHEME = "context-inspector";

/** Read-only documents for the diff editor and the clipboard, held in memory so that no transcript text is copied to disk. */
export class Snapshots implements Disposable {
  private readonly texts = new Map<string, string>();
  /** An inspector outlives the document of its text, which VS Code closes when no editor shows it. */
  private readonly lasting = new Map<string, string>();
  private count = 0;
  private readonly registration = Disposable.from(
    workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query }) =>
        this.texts.get(query) ?? this.lasting.get(query) ?? "Open this again from the inspector.",
    }),
    workspace.onDidCloseTextDocument(
      ({ uri }) => uri.scheme === SCHEME && this.texts.delete(uri.query),
    ),
  );

  add(title: string, text: string, { isLasting = false } = {}): Uri {
    const query = `${Date.now()}-${this.count++}`;
    (isLasting ? this.lasting : this.texts).set(query, text);
    return Uri.from({ scheme: SCHEME, path: `/${title}`, query });
  }

  /** Whether this address is that of a snapshot which ended with an earlier window. */
  hasLost({ scheme, query }: Uri): boolean {
    return scheme === SCHEME && !this.texts.has(query) && !this.lasting.has(query);
  }

  dispose(): void {
    this.registration.dispose();
  }
}
