import {
  commands,
  Disposable,
  env,
  window,
  type CustomReadonlyEditorProvider,
  type ExtensionContext,
  type Uri,
} from "vscode";
import { Inspector, type Moment } from "./inspector";
import { inspectable } from "./origin";
import type { Problems } from "./problems";
import { Snapshots } from "./snapshots";

/** Two editors, because only one priority can be declared for each. */
const DEFAULT_EDITOR = "contextInspector.transcript";
const OPTIONAL_EDITOR = "contextInspector.log";

/** The open inspectors. They are read-only editors, since extensions get no text document above 50 MB. */
export class Editors implements Disposable {
  private readonly inspectors = new Set<Inspector>();
  private readonly registration: Disposable;
  private readonly snapshots = new Snapshots();

  constructor(context: ExtensionContext, problems: Problems) {
    const provider: CustomReadonlyEditorProvider = {
      openCustomDocument: (uri) => ({ uri, dispose() {} }),
      resolveCustomEditor: ({ uri }, panel) => {
        const inspector = new Inspector(uri, panel, context, this.snapshots, problems);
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
    this.registration = Disposable.from(this.snapshots, ...editors);
  }

  get active(): Inspector | undefined {
    return [...this.inspectors].find(({ panel }) => panel.active);
  }

  async open(uri: Uri, moment?: Moment): Promise<void> {
    const editor = /\.transcript\.jsonl?$/i.test(uri.path) ? DEFAULT_EDITOR : OPTIONAL_EDITOR;
    await commands.executeCommand("vscode.openWith", inspectable(uri), editor);
    const shows = ({ origin }: Inspector) => origin.uri.toString() === uri.toString();
    if (moment) await [...this.inspectors].findLast(shows)?.goTo(moment);
  }

  async openClipboard(): Promise<void> {
    const text = await env.clipboard.readText();
    if (text.trim()) await this.open(this.snapshots.add("Clipboard", text, { isLasting: true }));
    else void window.showInformationMessage("The clipboard holds no text. Copy a request first.");
  }

  dispose(): void {
    this.registration.dispose();
    for (const inspector of this.inspectors) inspector.dispose();
  }
}
