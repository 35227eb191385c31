/** The list of transcripts in the activity bar. */
import {
  commands,
  Disposable,
  EventEmitter,
  ThemeIcon,
  TreeItem,
  TreeItemCollapsibleState,
  Uri,
  window,
  workspace,
  type TreeDataProvider,
} from "vscode";
import { isSameJson } from "../base/json";
import { LogList, type LogRow, type Page } from "./log-list";
import { localPlaces, recordingsPlace, type LogPlace } from "../node/log-places";
import { Describer } from "./worker-client";

const VIEW = "contextInspector.transcripts";
const LOG_PATTERN = "**/*.{json,jsonl,ndjson,traj}";
/** The tools' folders are polled, since they may not exist yet and hold much that is no log. */
const CHECK_MS = 3000;

export const WORKSPACE: LogPlace = {
  label: "Workspace",
  hasOwnNames: true,
  async files() {
    const found = await workspace.findFiles(
      LOG_PATTERN,
      "**/{node_modules,.git,.venv,site-packages}/**",
    );
    return found.map(({ fsPath }) => fsPath);
  },
};

class Node extends TreeItem {
  children?: () => Promise<Node[]>;
}

export class TranscriptsView implements TreeDataProvider<Node>, Disposable {
  private readonly changes = new EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changes.event;
  private readonly view = window.createTreeView(VIEW, { treeDataProvider: this });
  private readonly inWorkspace = this.listOf(WORKSPACE);
  private readonly recordings = this.listOf(recordingsPlace);
  private local: readonly LogList[] = [];
  /** The first page of each list, as it is shown. */
  private readonly pages = new Map<LogList, Page>();
  private readonly describer = new Describer();
  private watching: Disposable | undefined;

  constructor() {
    this.view.onDidChangeVisibility(({ visible }) => {
      this.watch(visible);
      if (visible) this.refresh();
    });
  }

  get showsLocalLogs(): boolean {
    return this.local.length > 0;
  }

  refresh(): void {
    this.pages.clear();
    this.changes.fire(undefined);
  }

  /** The user's own logs are private, so they are not even listed until the user asks. */
  async showLocalLogs(shows: boolean): Promise<void> {
    this.local = shows ? localPlaces().map((place) => this.listOf(place)) : [];
    await commands.executeCommand("setContext", "contextInspector.showsLocalLogs", shows);
    this.refresh();
    if (shows) await commands.executeCommand(`${VIEW}.focus`);
  }

  getTreeItem(node: Node): TreeItem {
    return node;
  }

  async getChildren(node?: Node): Promise<Node[]> {
    if (node) return node.children?.() ?? [];
    if (!this.watching) this.watch(true);
    const recorded = (await this.nodesIn(this.recordings)).length > 0 ? [this.recordings] : [];
    const lists = [...recorded, this.inWorkspace, ...this.local];
    if (lists.length === 1) return this.nodesIn(this.inWorkspace);
    return lists.map((list) =>
      branch(list.place.label, TreeItemCollapsibleState.Expanded, async () => {
        const nodes = await this.nodesIn(list);
        return nodes.length > 0
          ? nodes
          : [Object.assign(new Node(""), { description: "none found" })];
      }),
    );
  }

  dispose(): void {
    this.watch(false);
    this.view.dispose();
  }

  private listOf(place: LogPlace): LogList {
    return new LogList(place, (files) => this.describer.describe(files));
  }

  private async nodesIn(list: LogList): Promise<Node[]> {
    const page = this.pages.get(list) ?? (await list.newest());
    this.pages.set(list, page);
    return nodesOf(page, list.place);
  }

  private watch(watches: boolean): void {
    this.watching?.dispose();
    this.watching = undefined;
    if (!watches) return;
    let [hasWorkspaceChanged, isChecking] = [false, false];
    const watcher = workspace.createFileSystemWatcher(LOG_PATTERN);
    for (const event of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete])
      event(() => (hasWorkspaceChanged = true));
    const timer = setInterval(() => {
      if (isChecking) return;
      const lists = [
        this.recordings,
        ...this.local,
        ...(hasWorkspaceChanged ? [this.inWorkspace] : []),
      ];
      [hasWorkspaceChanged, isChecking] = [false, true];
      // A check that fails leaves the rows as they are, and the next may do better.
      void Promise.allSettled(lists.map((list) => this.check(list))).then(
        () => (isChecking = false),
      );
    }, CHECK_MS);
    this.watching = new Disposable(() => {
      watcher.dispose();
      clearInterval(timer);
      this.describer.stop();
    });
  }

  /** Redrawing shows a progress bar, so it waits until a row differs. */
  private async check(list: LogList): Promise<void> {
    if (!this.pages.has(list)) return;
    const page = await list.newest();
    if (isSameJson(page.rows, this.pages.get(list)?.rows)) return;
    this.pages.set(list, page);
    this.changes.fire(undefined);
  }
}

function nodesOf({ rows, older }: Page, place: LogPlace): Node[] {
  const nodes = rows.map((row) => leaf(row, place));
  if (!older) return nodes;
  const children = async () => nodesOf(await older(), place);
  return [...nodes, branch("Older", TreeItemCollapsibleState.Collapsed, children)];
}

function branch(label: string, state: TreeItemCollapsibleState, children: Node["children"]): Node {
  return Object.assign(new Node(label, state), { children });
}

function leaf({ file, label, detail, title }: LogRow, place: LogPlace): Node {
  const uri = Uri.file(file);
  return Object.assign(new Node(label), {
    // Titles repeat and rows move, so the selection is kept by this id.
    id: `${place.label} ${file}`,
    description: detail,
    tooltip: [title, workspace.asRelativePath(uri)].filter(Boolean).join("\n"),
    iconPath: new ThemeIcon("comment-discussion"),
    command: { command: "contextInspector.inspect", title: "Inspect Context", arguments: [uri] },
  });
}
