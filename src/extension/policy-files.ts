/** Finding policy files, and choosing among them. */
import { homedir } from "node:os";
import { posix } from "node:path";
import { QuickPickItemKind, Uri, window, workspace, type QuickPickItem } from "vscode";
import { PRESET_SUMMARIES } from "../policy/presets";
import type { PresetName } from "../policy/schema";

const SUFFIX = ".context-policy.json";
const MOST_LISTED = 200;

export type PolicySource =
  { preset: PresetName; file?: undefined } | { file: string; preset?: undefined };

export const nameOf = (uri: Uri) => posix.basename(uri.path);

/** Where a transcript's own policy goes: shop.transcript.json has shop.context-policy.json. */
export function ownPolicyOf(transcript: Uri): Uri {
  const stem = nameOf(transcript).replace(/(\.transcript|\.traj|\.messages)?(\.\w+)?$/, "");
  const folder =
    transcript.scheme === "file"
      ? Uri.joinPath(transcript, "..")
      : (workspace.workspaceFolders?.[0]?.uri ?? Uri.file(homedir()));
  return Uri.joinPath(folder, stem + SUFFIX);
}

async function policiesIn(folder: Uri | undefined): Promise<Uri[]> {
  if (!folder) return [];
  const entries = await workspace.fs.readDirectory(folder).then(undefined, () => []);
  const names = entries.map(([name]) => name).filter((name) => name.endsWith(SUFFIX));
  return names.sort().map((name) => Uri.joinPath(folder, name));
}

/**
 * The policies beside a transcript, then those at the root of its workspace. One named after it
 * leads. A workspace's policy was not written for a log from elsewhere.
 */
export async function nearbyPolicies(transcript: Uri): Promise<Uri[]> {
  if (transcript.scheme !== "file") return [];
  const folders = await Promise.all(
    [Uri.joinPath(transcript, ".."), workspace.getWorkspaceFolder(transcript)?.uri].map(policiesIn),
  );
  const isOwn = (uri: Uri) => Number(nameOf(uri) === nameOf(ownPolicyOf(transcript)));
  return folders.flatMap((files) => files.sort((a, b) => isOwn(b) - isOwn(a)));
}

export async function pickPolicy(transcript: Uri): Promise<PolicySource | undefined> {
  const picked = await window.showQuickPick(choices(transcript), {
    title: "Choose a context policy",
    matchOnDescription: true,
  });
  if (!picked || picked.source) return picked?.source;
  const [file] =
    (await window.showOpenDialog({
      defaultUri: ownPolicyOf(transcript),
      filters: { Policy: ["json", "jsonc"] },
    })) ?? [];
  return file && { file: file.fsPath };
}

async function choices(transcript: Uri): Promise<(QuickPickItem & { source?: PolicySource })[]> {
  const found = await Promise.all([
    nearbyPolicies(transcript),
    workspace.findFiles(`**/*${SUFFIX}`, "**/node_modules/**", MOST_LISTED),
  ]);
  const files = new Map(found.flat().map((uri) => [uri.fsPath, uri]));
  const separator = (label: string) => ({ label, kind: QuickPickItemKind.Separator });
  return [
    separator("presets"),
    ...Object.entries(PRESET_SUMMARIES).map(([preset, description]) => ({
      label: preset,
      description,
      source: { preset: preset as PresetName },
    })),
    separator("files"),
    ...[...files].map(([file, uri]) => ({
      label: nameOf(uri),
      description: workspace.asRelativePath(uri),
      source: { file },
    })),
    { label: "Browse…" },
  ];
}
