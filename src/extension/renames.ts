/** What is stored for a file goes with it when it is renamed: a draft, a choice, paid summaries. */
import { Disposable, Uri, workspace, type FileRenameEvent, type Memento } from "vscode";

/** Where a file now is, if it or a folder above it was renamed. */
export function renamed(uri: Uri, { files }: FileRenameEvent): Uri | undefined {
  const move = files.find(({ oldUri }) => `${uri.toString()}/`.startsWith(`${oldUri.toString()}/`));
  return move?.newUri.with({ path: move.newUri.path + uri.path.slice(move.oldUri.path.length) });
}

/** Keys are a name, a colon and the address of their file. */
export function followRenames(store: Memento): Disposable {
  const movesIn = (event: FileRenameEvent) =>
    store.keys().flatMap((key) => {
      const [, name, address] = /^([\w-]+):(file:.*)/.exec(key) ?? [];
      const uri = address && renamed(Uri.parse(address), event);
      return uri ? [{ from: key, to: `${name}:${uri.toString()}` }] : [];
    });
  return Disposable.from(
    // VS Code opens the inspector of the new name before it reports the rename as done.
    workspace.onWillRenameFiles((event) => {
      for (const { from, to } of movesIn(event)) void store.update(to, store.get(from));
    }),
    workspace.onDidRenameFiles((event) => {
      for (const { from } of movesIn(event)) void store.update(from, undefined);
    }),
  );
}
