import { constants, copyFile, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { Uri, type ExtensionContext } from "vscode";

const TRANSCRIPT = "synthetic-shop.transcript.json";
const POLICY = "synthetic-shop.context-policy.json";

/** Copies the sample to where its policy can be saved. A policy saved there earlier is kept. */
export async function installSample({
  extensionPath,
  globalStorageUri,
}: ExtensionContext): Promise<Uri> {
  const from = join(extensionPath, "media", "samples");
  const to = join(globalStorageUri.fsPath, "sample");
  await mkdir(to, { recursive: true });
  await copyFile(join(from, TRANSCRIPT), join(to, TRANSCRIPT));
  await copyFile(join(from, POLICY), join(to, POLICY), constants.COPYFILE_EXCL).catch(
    (error: NodeJS.ErrnoException) => {
      if (error.code !== "EEXIST") throw error;
    },
  );
  return Uri.file(join(to, TRANSCRIPT));
}
