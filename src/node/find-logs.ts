/** Turns the files and folders that a command is given into a list of logs. */
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, parse } from "node:path";
import { InputError } from "../base/error";
import { subagentFolder } from "../readers/claude-code/sub-agent-folder";
import { attempt } from "./files";

const LOG = /\.(?:jsonl?|ndjson|traj)$/i;
/** Policies, and the bookkeeping that Claude Code keeps among its logs. */
const NO_LOG = /(?:^|\.)context-policy\.json$|\.meta\.json$|^sessions-index\.json$/;
const NO_LOGS_INSIDE = new Set([".git", "node_modules", "tool-results"]);

/**
 * Each file that is named, and those at any depth in a folder whose names suit a log. None is opened.
 * A file is listed once however it is reached, and not at all if it is read along with another.
 */
export function findLogs(paths: readonly string[]): { files: string[]; unread: InputError[] } {
  /** The key is a file's real path. */
  const files = new Map<string, string>();
  const folders = new Set<string>();
  const unread: InputError[] = [];

  function visit(path: string, isNamed: boolean): void {
    const isWanted = isNamed || (LOG.test(path) && !NO_LOG.test(basename(path)));
    // A link to nothing matters only if it has a log's name.
    if (!isWanted && !existsSync(path)) return;
    const place = { file: path };
    try {
      const stats = attempt(place, () => statSync(path));
      const isPipe = !stats.isFile() && !stats.isDirectory();
      // A pipe has no real path, and one that nobody named might never end.
      if (isPipe ? !isNamed : stats.isFile() && !isWanted) return;
      const real = isPipe ? path : attempt(place, () => realpathSync.native(path));
      if (files.has(real) || folders.has(real)) return;
      if (!stats.isDirectory()) return void files.set(real, path);
      folders.add(real);
      for (const name of attempt(place, () => readdirSync(path)).sort(byStem))
        if (!NO_LOGS_INSIDE.has(name)) visit(join(path, name), false);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      unread.push(error);
    }
  }
  for (const path of paths) visit(path, true);

  const included = new Set([...files.keys()].map(companionFolderOf));
  const isIncluded = (path: string): boolean =>
    included.has(path) || (dirname(path) !== path && isIncluded(dirname(path)));
  return { files: [...files].flatMap(([real, path]) => (isIncluded(real) ? [] : path)), unread };
}

/** A log comes before the files that continue it, whose names start as its own does. */
function byStem(a: string, b: string): number {
  const [first, second] = [parse(a).name, parse(b).name];
  return Number(first > second) - Number(first < second);
}

export function companionFolderOf(file: string): string {
  const { dir, name } = parse(file);
  return join(dir, subagentFolder(name));
}
