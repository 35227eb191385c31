/** Where transcripts are looked for. Each place lists files that may be transcripts. */
import { readdir } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { recordingsFolder } from "./recordings-folder";

export interface LogPlace {
  readonly label: string;
  /** People name its files, so their names say more than their titles. */
  readonly hasOwnNames?: boolean;
  files(): Promise<string[]>;
}

const ANY = /./;
const LOG = /\.jsonl$/;

/** Each tool's own variable moves its folder. Sub-agents' files lie deeper, and are not listed. */
export function localPlaces(env = process.env, home = homedir()): LogPlace[] {
  const folder = (variable: string, ...usual: string[]) =>
    env[variable]?.replace(/^~(?=$|[/\\])/, () => home) || join(home, ...usual);
  const place = (label: string, ...searches: [string, ...RegExp[]][]): LogPlace => ({
    label,
    files: async () => (await Promise.all(searches.map((search) => filesIn(...search)))).flat(),
  });
  const codex = folder("CODEX_HOME", ".codex");
  const copilot = join(folder("COPILOT_HOME", ".copilot"), "session-state");
  const gemini = join(folder("GEMINI_CLI_HOME"), ".gemini", "tmp");
  const pi = env.PI_CODING_AGENT_SESSION_DIR;
  return [
    place("Claude Code", [join(folder("CLAUDE_CONFIG_DIR", ".claude"), "projects"), ANY, LOG]),
    place(
      "Codex",
      [join(codex, "sessions"), ANY, ANY, ANY, LOG],
      [join(codex, "sessions"), LOG],
      [join(codex, "archived_sessions"), LOG],
    ),
    place("Gemini CLI", [gemini, ANY, /^chats$/, /\.jsonl?$/]),
    place(
      "pi",
      pi
        ? [folder("PI_CODING_AGENT_SESSION_DIR"), LOG]
        : [join(folder("PI_CODING_AGENT_DIR", ".pi", "agent"), "sessions"), ANY, LOG],
    ),
    place("Copilot CLI", [copilot, ANY, /^events\.jsonl$/], [copilot, LOG]),
  ];
}

/** It is not among the local places, since a call that went through the proxy is also in its agent's own log. */
export const recordingsPlace: LogPlace = {
  label: "Recordings",
  files: () => filesIn(recordingsFolder(), LOG),
};

/** Takes a pattern for each level of the path. The tools keep far more beside their logs, and no other folder is read. */
async function filesIn(folder: string, ...[name, ...deeper]: RegExp[]): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const paths = entries
    .filter(
      (entry) =>
        name?.test(entry.name) && (deeper.length > 0 ? !entry.isFile() : !entry.isDirectory()),
    )
    .map((entry) => join(folder, entry.name));
  if (deeper.length === 0) return paths;
  return (await Promise.all(paths.map((path) => filesIn(path, ...deeper)))).flat();
}
