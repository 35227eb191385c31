import { Disposable, Uri, workspace } from "vscode";

const SCHEME = "context-inspector";

/** Read-only documents for the diff editor, held in memory so that no transcript text is copied to disk. */
export class Snapshots implements Disposable {
  private readonly texts = new Map<string, string>();
  private count = 0;
  private readonly registration = Disposable.from(
    workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query }) =>
        this.texts.get(query) ?? "Open this again from the inspector.",
    }),
    workspace.onDidCloseTextDocument(
      ({ uri }) => uri.scheme === SCHEME && this.texts.delete(uri.query),
    ),
  );

  add(title: string, text: string): Uri {
    const query = `${Date.now()}-${this.count++}`;
    this.texts.set(query, text);
    return Uri.from({ scheme: SCHEME, path: `/${title}`, query });
  }

  dispose(): void {
    this.registration.dispose();
  }
}
