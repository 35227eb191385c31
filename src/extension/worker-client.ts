import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import type { Handlers } from "../base/channel";
import type { WorkerApi, WorkerHostApi } from "../inspector/protocol";
import { WorkerThread } from "../node/thread";

const SCRIPT = join(__dirname, "worker.js");

/** With this much room for new objects, most previews of a long run die before V8 has had to move them. */
const YOUNG_MEGABYTES = 192;
/** The previews of a larger log would not fit in that room anyway. */
const MOST_YOUNG_LOG_BYTES = 200e6;

/** A thread that suits the log in this file. */
export function threadFor(file: string, script = SCRIPT): Worker {
  const isHuge = existsSync(file) && statSync(file).size > MOST_YOUNG_LOG_BYTES;
  const resourceLimits = isHuge ? {} : { maxYoungGenerationSizeMb: YOUNG_MEGABYTES };
  return new Worker(script, { resourceLimits });
}

/** The thread that reads, counts and replays, so that the extension host never waits. */
export class WorkerClient extends WorkerThread<WorkerApi> {
  constructor(
    handlers: Partial<Handlers<WorkerHostApi>> = {},
    onDeath?: (cause: Error) => void,
    thread = new Worker(SCRIPT),
  ) {
    super(thread, handlers, onDeath);
  }
}

/** Reads the titles of logs, in a worker that is started whenever one is needed. */
export class Describer {
  private worker: WorkerClient | undefined;

  describe(files: string[]) {
    if (!this.worker || this.worker.isStopped) this.worker = new WorkerClient();
    return this.worker.call("describe", files);
  }

  stop(): void {
    this.worker?.dispose();
  }
}
