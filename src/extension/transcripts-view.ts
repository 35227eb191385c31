/** The list of transcripts in the activity bar. */
import { stat } from "node:fs/promises";
import { basename } from "node:path";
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
import { formatAge } from "../base/wording";
import type { Description } from "../protocol";
import { LOCAL_PLACES, LOG_PATTERN, WORKSPACE, type LogPlace } from "./log-places";
import { WorkerClient } from "./worker-client";

const VIEW = "contextInspector.transcripts";
/** Older transcripts are under a row of their own, and are looked into only when that is opened. */
const PAGE_ROWS = 100;
const REFRESH_MS = 2000;

interface Candidate {
  readonly file: string;
  readonly modified: number;
}

class Node extends TreeItem {
  children?: () => Promise<Node[]>;
}

export class TranscriptsView implements TreeDataProvider<Node>, Disposable {
  private readonly changes = new EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changes.event;
  private readonly view = window.createTreeView(VIEW, { treeDataProvider: this });
  private readonly known = new Map<string, { modified: number; description?: Description }>();
  private showsLocalLogs = false;
  private watching: Disposable | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor() {
    this.view.onDidChangeVisibility(({ visible }) => {
      this.watch(visible);
      if (visible) this.refresh();
    });
  }

  refresh(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.changes.fire(undefined);
  }

  /** The user's own logs are private, so they are not so much as listed until this is asked for. */
  async showLocalLogs(shows: boolean): Promise<void> {
    this.showsLocalLogs = shows;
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
    if (!this.showsLocalLogs) return this.list(WORKSPACE);
    return [WORKSPACE, ...LOCAL_PLACES].map((place) =>
      branch(place.label, TreeItemCollapsibleState.Expanded, async () => {
        const nodes = await this.list(place);
        return nodes.length > 0
          ? nodes
          : [Object.assign(new Node(""), { description: "none found" })];
      }),
    );
  }

  dispose(): void {
    this.watch(false);
    clearTimeout(this.timer);
    this.view.dispose();
  }

  private watch(watches: boolean): void {
    this.watching?.dispose();
    this.watching = undefined;
    if (!watches) return;
    const soon = () => (this.timer ??= setTimeout(() => this.refresh(), REFRESH_MS));
    const watcher = workspace.createFileSystemWatcher(LOG_PATTERN);
    const events = [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete];
    this.watching = Disposable.from(watcher, ...events.map((event) => event(soon)));
  }

  private async list(place: LogPlace): Promise<Node[]> {
    const candidates = await Promise.all(
      (await place.files()).map((file) =>
        stat(file).then(
          ({ mtimeMs }) => [{ file, modified: mtimeMs }],
          () => [],
        ),
      ),
    );
    return this.page(
      candidates.flat().sort((a, b) => b.modified - a.modified),
      place,
    );
  }

  /** Takes candidates, newest first, until a page of them have proved to be transcripts. */
  private async page(candidates: readonly Candidate[], place: LogPlace): Promise<Node[]> {
    const nodes: Node[] = [];
    let worker: WorkerClient | undefined;
    let taken = 0;
    try {
      while (taken < candidates.length && nodes.length < PAGE_ROWS) {
        const batch = candidates.slice(taken, (taken += PAGE_ROWS));
        const unknown = batch.filter(
          ({ file, modified }) => this.known.get(file)?.modified !== modified,
        );
        if (unknown.length > 0) {
          worker ??= new WorkerClient({}, () => {});
          const found = await worker.call(
            "describe",
            unknown.map(({ file }) => file),
          );
          unknown.forEach(({ file, modified }, at) =>
            this.known.set(file, { modified, description: found[at] }),
          );
        }
        for (const candidate of batch) {
          const { description } = this.known.get(candidate.file) ?? {};
          if (description) nodes.push(leaf(candidate, description, place));
        }
      }
    } finally {
      worker?.dispose();
    }
    const rest = candidates.slice(taken);
    if (rest.length === 0) return nodes;
    return [
      ...nodes,
      branch("Older", TreeItemCollapsibleState.Collapsed, () => this.page(rest, place)),
    ];
  }
}

function branch(label: string, state: TreeItemCollapsibleState, children: Node["children"]): Node {
  return Object.assign(new Node(label, state), { children });
}

/** A file in the workspace is known by its name. The tools name theirs by ids, so those go by what was asked. */
function leaf(
  { file, modified }: Candidate,
  { format, opening }: Description,
  place: LogPlace,
): Node {
  const uri = Uri.file(file);
  const age = formatAge(Date.now() - modified);
  const isInWorkspace = place === WORKSPACE;
  return Object.assign(new Node((!isInWorkspace && opening) || basename(file)), {
    description: isInWorkspace && format ? `${age} · ${format}` : age,
    tooltip: [opening, workspace.asRelativePath(uri)].filter(Boolean).join("\n"),
    iconPath: new ThemeIcon("comment-discussion"),
    command: { command: "contextInspector.inspect", title: "Inspect Context", arguments: [uri] },
  });
}
