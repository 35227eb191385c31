/** The ledgers of many logs, from the cache where it has them. Nothing here loads a reader or the engine. */
import { statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Ledger } from "../analysis/spending/ledger";
import { InputError, messageOf } from "../base/error";
import { findLogs } from "./find-logs";
import { localPlaces } from "./log-places";
import { LedgerCache } from "./spending-cache";
import { Pool } from "./spending-pool";

/** So many logs are read ahead of the one that is due, which keeps every core busy behind a long one. */
const READ_AHEAD = 256;

export interface Progress {
  readonly done: number;
  readonly count: number;
}

/** The logs that this user's coding agents keep. */
export const ownLogs = async () =>
  (await Promise.all(localPlaces().map((place) => place.files()))).flat();

/**
 * The oldest log comes first, and a call that later ones repeat is in its ledger alone.
 * Stopping early, or by the signal, ends all the reading.
 */
export async function* readLedgers(
  paths: readonly string[],
  signal?: AbortSignal,
): AsyncGenerator<[Ledger, Progress], void> {
  const { files, unread } = findLogs(paths);
  const workerFile = join(__dirname, "spending-worker.js");
  const [cache, pool] = [new LedgerCache(workerFile), new Pool(workerFile)];
  const ledgerOf = (file: string, countedElsewhere: number[] = []) =>
    cache
      .ledgerOf(file, countedElsewhere, () => pool.read(file, countedElsewhere))
      // A log's own faults are in its ledger, so an input error here is in the prices.
      .catch((error) => (error instanceof InputError ? error : unreadLog(file, messageOf(error))));

  const count = files.length;
  for (const { place, reason } of unread) yield [unreadLog(place.file, reason), { done: 0, count }];
  const due = oldestFirst(files).reverse();
  const ahead: ReturnType<typeof ledgerOf>[] = [];
  const counted = new Set<number>();
  signal?.addEventListener("abort", () => pool.close());
  try {
    for (let done = 1; done <= count; done++) {
      for (let file; ahead.length < READ_AHEAD && (file = due.pop());) ahead.push(ledgerOf(file));
      if (done % READ_AHEAD === 0) await setImmediate();
      let ledger = await (ahead.shift() as ReturnType<typeof ledgerOf>);
      if (ledger instanceof InputError) throw ledger;
      const repeated = ledger.calls.filter((key) => counted.has(key));
      if (repeated.length === ledger.calls.length) ledger = { ...ledger, runs: [] };
      else if (repeated.length > 0) ledger = await ledgerOf(ledger.file, repeated);
      if (ledger instanceof InputError) throw ledger;
      if (signal?.aborted) return;
      for (const key of ledger.calls) counted.add(key);
      yield [ledger, { done, count }];
    }
  } finally {
    pool.close();
  }
}

const unreadLog = (file: string, fault: string): Ledger => ({ file, runs: [], calls: [], fault });

/** A fork is made after the log that it copies. */
function oldestFirst(files: readonly string[]): string[] {
  return files
    .map((file) => ({ file, made: statSync(file, { throwIfNoEntry: false })?.birthtimeMs ?? 0 }))
    .sort((a, b) => a.made - b.made)
    .map(({ file }) => file);
}
