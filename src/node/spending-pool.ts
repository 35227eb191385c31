import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { LedgerReading } from "./spending-read";
import type { SpendingWorkerApi } from "./spending-worker";
import { WorkerThread } from "./thread";

type Reader = WorkerThread<SpendingWorkerApi>;

/** Reads logs on every core. A thread starts only when there is work that no other is free for. */
export class Pool {
  private readonly threads = new Set<Reader>();
  private readonly idle: Reader[] = [];
  private readonly waiting: (() => void)[] = [];
  private vacancies = availableParallelism();
  private isClosed = false;

  constructor(private readonly workerFile: string) {}

  /** A log that is read again, without some calls, holds up those after it, and so goes first. */
  async read(file: string, countedElsewhere: readonly number[]): Promise<LedgerReading> {
    if (this.vacancies > 0) this.vacancies--;
    else
      await new Promise<void>((start) =>
        this.waiting[countedElsewhere.length > 0 ? "unshift" : "push"](start),
      );
    let thread;
    try {
      if (this.isClosed) throw new Error("Reading was cancelled.");
      thread = this.idle.pop() ?? new WorkerThread<SpendingWorkerApi>(new Worker(this.workerFile));
      this.threads.add(thread);
      return await thread.call("read", file, countedElsewhere);
    } finally {
      if (thread && !thread.isStopped) this.idle.push(thread);
      const next = this.waiting.shift();
      if (next) next();
      else this.vacancies++;
    }
  }

  close(): void {
    this.isClosed = true;
    for (const thread of this.threads) thread.dispose();
  }
}
