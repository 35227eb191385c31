/** Ledgers kept from earlier reports, in a folder that only this user can read. */
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { version } from "../../package.json";
import { dayOf, UNKNOWN, type Ledger } from "../analysis/spending/ledger";
import { hashOf } from "../base/hash";
import { inCacheFolder, storedPricesFile } from "./cache-folder";
import { writeAtomically } from "./files";
import { companionFolderOf } from "./find-logs";
import type { LedgerReading } from "./spending-read";

/** An entry this old is deleted, so that nothing is kept for long of a log that has gone. */
const KEPT_MS = 30 * 86_400_000;

interface CacheEntry {
  /** The stamps of the program, the prices, the log and its sub-agents' files, taken before they were read. */
  readonly stamp: string;
  /** Any other files that it rests on, each with its stamp. */
  readonly others: readonly (readonly [string, string])[];
  readonly madeOn: string;
  readonly ledger: Ledger;
}

/** The time of the last change to an inode cannot be set back, so it shows every rewrite. */
function stampOf(path: string): string {
  const stats = orNothing(() => statSync(path, { throwIfNoEntry: false }));
  return [path, stats?.ino, stats?.size, stats?.mtimeMs, stats?.ctimeMs].join(" ");
}

export class LedgerCache {
  private readonly folder = inCacheFolder("report");
  private readonly programStamp: string;
  private hasWritten = false;

  /** `program` is the file whose code makes the ledgers. */
  constructor(private readonly program: string) {
    this.programStamp = [version, stampOf(program), stampOf(storedPricesFile())].join("\n");
  }

  /** The ledger that is kept for the log at a full path, less these calls, or else the one that `read` makes. */
  async ledgerOf(
    path: string,
    countedElsewhere: readonly number[],
    read: () => Promise<LedgerReading>,
  ): Promise<Ledger> {
    const own = orNothing(() => statSync(path).isFile() && [path, ...companionsOf(path)]);
    // A pipe has no stamp that would show whether it has changed.
    if (!own) return (await read()).ledger;

    const stamp = [this.programStamp, hashOf(countedElsewhere.join()), ...own.map(stampOf)].join(
      "\n",
    );
    const name = hashOf([this.program, path, countedElsewhere.length > 0].join("\n"));
    const entryFile = join(this.folder, `${name.toString(16)}.json`);
    const kept = orNothing(() => {
      const entry = JSON.parse(readFileSync(entryFile, "utf8")) as CacheEntry;
      return entry.stamp === stamp && stillHolds(entry) && entry.ledger;
    });
    if (kept) return kept;

    const { ledger, sources } = await read();
    orNothing(() => {
      // The fault may be a missing file beside the log, whose arrival changes the folder's stamp.
      const lacked = ledger.fault && ledger.runs.length > 0 ? [dirname(path)] : [];
      const others = [...sources, ...lacked]
        .filter((source) => !own.includes(source))
        .map((source) => [source, stampOf(source)] as const);
      this.write(entryFile, { stamp, others, madeOn: dayOf(Date.now()), ledger });
    });
    return ledger;
  }

  private write(file: string, entry: CacheEntry): void {
    if (!this.hasWritten) {
      this.hasWritten = true;
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      for (const old of readdirSync(this.folder).map((name) => join(this.folder, name)))
        if (Date.now() - statSync(old).mtimeMs > KEPT_MS) rmSync(old);
    }
    writeAtomically(file, JSON.stringify(entry), 0o600);
  }
}

function companionsOf(path: string): string[] {
  const folder = companionFolderOf(path);
  const names = existsSync(folder)
    ? readdirSync(folder, { recursive: true, encoding: "utf8" })
    : [];
  return names.sort().map((name) => join(folder, name));
}

/** Days move with the time zone, and a call without a time has the prices of the day that it was read. */
function stillHolds({ others, madeOn, ledger }: CacheEntry): boolean {
  return (
    others.every(([file, stamp]) => stampOf(file) === stamp) &&
    ledger.runs.every(({ sheets }) =>
      sheets.every(({ day, times }) =>
        day === UNKNOWN ? madeOn === dayOf(Date.now()) : times.every((time) => dayOf(time) === day),
      ),
    )
  );
}

/** A cache that is missing, damaged or cannot be written only makes a report slower. */
function orNothing<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch {
    return undefined;
  }
}
