/** Where transcripts are looked for. Each place lists files that may be transcripts. */
import { readdir } from "node:fs/promises";
import { homedir } from "node:os";
import { join, relative, sep } from "node:path";
import { workspace } from "vscode";

export interface LogPlace {
  readonly label: string;
  files(): Promise<string[]>;
}

export const LOG_PATTERN = "**/*.{json,jsonl,ndjson,traj}";

export const WORKSPACE: LogPlace = {
  label: "Workspace",
  async files() {
    const found = await workspace.findFiles(
      LOG_PATTERN,
      "**/{node_modules,.git,.venv,site-packages}/**",
    );
    return found.map(({ fsPath }) => fsPath);
  },
};

/** Each tool's own variable moves its folder. */
export const LOCAL_PLACES: readonly LogPlace[] = [
  {
    label: "Claude Code",
    // Sub-agents' files lie deeper, and open with their sessions.
    files: () =>
      filesIn(join(homeOf("CLAUDE_CONFIG_DIR", ".claude"), "projects"), /^[^/]+\/[^/]+\.jsonl$/),
  },
  {
    label: "Codex",
    async files() {
      const folders = ["sessions", "archived_sessions"].map((name) =>
        join(homeOf("CODEX_HOME", ".codex"), name),
      );
      return (await Promise.all(folders.map((folder) => filesIn(folder, /\.jsonl$/)))).flat();
    },
  },
  {
    label: "Gemini CLI",
    files: () =>
      filesIn(
        join(homeOf("GEMINI_CLI_HOME", ""), ".gemini", "tmp"),
        /^[^/]+\/chats\/[^/]+\.jsonl?$/,
      ),
  },
];

const homeOf = (variable: string, usual: string) => process.env[variable] || join(homedir(), usual);

async function filesIn(folder: string, wanted: RegExp): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true }).catch(() => []);
  return entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((file) => wanted.test(relative(folder, file).replaceAll(sep, "/")));
}
