/** The history that a log takes over from another, which is in a file of its own. */
import { readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { LogFormat, LogRecord, Parent } from "../readers/format";
import { attempt } from "./files";

type ParentOf = NonNullable<NonNullable<LogFormat["lines"]>["parentOf"]>;

/** The records that `header` inherits, oldest first. There are none if its parent is not found. */
export function inheritedRecords(
  header: LogRecord,
  parentOf: ParentOf,
  readRecords: (file: string) => LogRecord[],
): LogRecord[] {
  const seen = new Set([resolve(header.place.file)]);
  let records: LogRecord[] = [];
  for (
    let child: LogRecord | undefined = header, parent;
    child && (parent = parentOf(child.value));
  ) {
    const file = candidates(resolve(child.place.file), parent).find((each) => !seen.has(each));
    if (!file) break;
    seen.add(file);
    const { isInherited } = parent;
    const own = readRecords(file);
    records = own.filter(({ value }, at) => isInherited(value, at)).concat(records);
    child = own[0];
  }
  return records;
}

/** Beside the log or, if that is in the agent's own store, anywhere in the store. */
function candidates(file: string, { nameEnding, rootFolder }: Parent): string[] {
  let root = dirname(file);
  // A store has a folder for each year, month and day.
  while (/^\d+$/.test(basename(root))) root = dirname(root);
  const stores = rootFolder.test(basename(root))
    ? list(dirname(root), false).filter((path) => rootFolder.test(basename(path)))
    : [];
  return [...list(dirname(file), false), ...stores.flatMap((store) => list(store, true))].filter(
    (path) => basename(path).endsWith(nameEnding),
  );
}

const list = (folder: string, recursive: boolean) =>
  attempt({ file: folder }, () => readdirSync(folder, { recursive, encoding: "utf8" })).map(
    (name) => join(folder, name),
  );
