/** What the page borrows from VS Code: its editors and prompts. */
import { commands, Range, Uri, ViewColumn, window } from "vscode";
import type { Place } from "../base/error";
import { faultInCount, parseCount } from "../inspector/counts";
import type { Position, RowId } from "../inspector/protocol";
import type { Snapshots } from "./snapshots";
import type { WorkerClient } from "./worker-client";

const BESIDE = { viewColumn: ViewColumn.Beside };

const titleOf = (row: RowId) =>
  row.kind === "message" ? `Message ${row.index + 1}` : "Tool definitions";

/** Opens the text editor by its id, or a transcript would open in the inspector again. */
export async function showPlace(
  { file, line = 1, column = 1 }: Place,
  uri = Uri.file(file),
): Promise<void> {
  const selection = new Range(line - 1, column - 1, line - 1, column - 1);
  await commands.executeCommand("vscode.openWith", uri, "default", { ...BESIDE, selection });
}

export async function showText(
  worker: WorkerClient,
  snapshots: Snapshots,
  row: RowId,
  position: Position,
): Promise<void> {
  const { name, text, before } = await worker.call("documentOf", row, position);
  const document = snapshots.add(name, text);
  if (before === undefined) await window.showTextDocument(document, BESIDE);
  else
    await commands.executeCommand(
      "vscode.diff",
      snapshots.add(name, before),
      document,
      name,
      BESIDE,
    );
}

export async function showDiff(
  worker: WorkerClient,
  snapshots: Snapshots,
  row: RowId,
  column: string,
  cycle: number,
): Promise<void> {
  const texts = await Promise.all(
    [undefined, column].map((sentTo) =>
      worker.call("textOf", row, { cycle, columns: [column] }, sentTo),
    ),
  );
  const sides = texts.map((text) => snapshots.add(titleOf(row), text));
  const title = `${titleOf(row)}: original ↔ ${column} at cycle ${cycle}`;
  await commands.executeCommand("vscode.diff", ...sides, title, BESIDE);
}

export async function askForCycle(cycleCount: number): Promise<number | undefined> {
  const answer = await window.showInputBox({
    title: "Go to cycle",
    prompt: `A cycle from 1 to ${cycleCount}`,
    validateInput: (text) => faultInCount(text, 1, cycleCount),
  });
  return answer === undefined ? undefined : parseCount(answer);
}

export async function pickColumns(names: string[], shown: string[]): Promise<string[] | undefined> {
  const items = names.map((label) => ({ label, picked: shown.includes(label) }));
  const picked = await window.showQuickPick(items, { title: "Columns to show", canPickMany: true });
  return picked?.map(({ label }) => label);
}

export async function pickRun(
  titles: readonly string[],
  current: number,
): Promise<number | undefined> {
  if (titles.length === 0) return void window.showInformationMessage("This file holds one run.");
  const items = titles.map((title, at) => ({
    label: `Run ${at + 1}`,
    description: `${at + 1 === current ? "shown · " : ""}${asPlainText(title)}`,
    run: at + 1,
  }));
  return (await window.showQuickPick(items, { title: "Choose a run", matchOnDescription: true }))
    ?.run;
}

/** A pick list would draw `$(name)` as an icon. */
const asPlainText = (text: string) => text.replaceAll("$(", "\\$(");
