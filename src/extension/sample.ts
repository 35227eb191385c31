import { copyFile, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { Uri, type ExtensionContext } from "vscode";

const TRANSCRIPT = "synthetic-coding.transcript.jsonl";

/** Copies the sample to where a policy can be saved beside it. */
export async function installSample({
  extensionPath,
  globalStorageUri,
}: ExtensionContext): Promise<Uri> {
  const folder = join(globalStorageUri.fsPath, "coding-sample");
  await mkdir(folder, { recursive: true });
  await copyFile(
    join(extensionPath, "media", "samples", "coding", TRANSCRIPT),
    join(folder, TRANSCRIPT),
  );
  return Uri.file(join(folder, TRANSCRIPT));
}
