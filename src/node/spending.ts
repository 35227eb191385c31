/** The ledgers of many logs, from the cache where it has them. Nothing here loads a reader or the engine. */
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Ledger } from "../analysis/spending/ledger";
import { InputError, messageOf } from "../base/error";
import { findLogs } from "./find-logs";
import { localPlaces } from "./log-places";
import { LedgerCache } from "./spending-cache";
import { Pool } from "./spending-pool";

/** So many logs are read ahead of the one that is due, which keeps every core busy behind a long one. */
const READ_AHEAD = 256;

interface Progress {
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
  const counted = new Set<number>();
  let badPrices: InputError | undefined;
  let turn: Promise<unknown> = Promise.resolve();

  async function read(file: string, countedElsewhere: number[]): Promise<Ledger> {
    const path = resolve(file);
    try {
      const readAnew = () => pool.read(path, countedElsewhere);
      return { ...(await cache.ledgerOf(path, countedElsewhere, readAnew)), file };
    } catch (error) {
      // A log's own faults are in its ledger, so an input error here is about the stored prices.
      if (error instanceof InputError) badPrices = error;
      return unreadLog(file, messageOf(error));
    }
  }

  /** Logs are read side by side, but claim their calls in turn. */
  async function claim(file: string): Promise<Ledger> {
    const reading = read(file, []);
    await (turn = turn.then(() => reading));
    const ledger = await reading;
    const repeated = ledger.calls.filter((key) => counted.has(key));
    for (const key of ledger.calls) counted.add(key);
    if (repeated.length === ledger.calls.length) return { ...ledger, runs: [] };
    return repeated.length > 0 ? read(file, repeated) : ledger;
  }

  const count = files.length;
  for (const { place, reason } of unread) yield [unreadLog(place.file, reason), { done: 0, count }];
  const due = oldestFirst(files).reverse();
  const ahead: Promise<Ledger>[] = [];
  signal?.addEventListener("abort", () => pool.close());
  try {
    for (let done = 1; done <= count; done++) {
      for (let file; ahead.length < READ_AHEAD && (file = due.pop());) ahead.push(claim(file));
      // Ledgers from the cache come with no pause in which the editor could answer.
      if (done % READ_AHEAD === 0) await setImmediate();
      const ledger = await (ahead.shift() as Promise<Ledger>);
      if (badPrices) throw badPrices;
      if (signal?.aborted) return;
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
