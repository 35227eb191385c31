import {
  commands,
  Disposable,
  window,
  type CustomReadonlyEditorProvider,
  type ExtensionContext,
  type Uri,
} from "vscode";
import { Inspector } from "./inspector";
import { inspectable } from "./origin";
import { Snapshots } from "./snapshots";

/** Two editors, because only one priority can be declared for each. */
const DEFAULT_EDITOR = "contextInspector.transcript";
const OPTIONAL_EDITOR = "contextInspector.log";

/** The open inspectors. They are read-only editors, since extensions get no text document above 50 MB. */
export class Editors implements Disposable {
  private readonly inspectors = new Set<Inspector>();
  private readonly registration: Disposable;

  constructor(context: ExtensionContext) {
    const snapshots = new Snapshots();
    const provider: CustomReadonlyEditorProvider = {
      openCustomDocument: (uri) => ({ uri, dispose() {} }),
      resolveCustomEditor: ({ uri }, panel) => {
        const inspector = new Inspector(uri, panel, context, snapshots);
        this.inspectors.add(inspector);
        panel.onDidDispose(() => {
          this.inspectors.delete(inspector);
          inspector.dispose();
        });
      },
    };
    const editors = [DEFAULT_EDITOR, OPTIONAL_EDITOR].map((id) =>
      window.registerCustomEditorProvider(id, provider),
    );
    this.registration = Disposable.from(snapshots, ...editors);
  }

  get active(): Inspector | undefined {
    return [...this.inspectors].find(({ panel }) => panel.active);
  }

  async open(uri: Uri): Promise<void> {
    const editor = /\.transcript\.jsonl?$/i.test(uri.path) ? DEFAULT_EDITOR : OPTIONAL_EDITOR;
    await commands.executeCommand("vscode.openWith", inspectable(uri), editor);
  }

  dispose(): void {
    this.registration.dispose();
    for (const inspector of this.inspectors) inspector.dispose();
  }
}
