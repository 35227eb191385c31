import { join } from "node:path";
import { Worker } from "node:worker_threads";
import type { Handlers } from "../base/channel";
import type { WorkerApi, WorkerHostApi } from "../inspector/protocol";
import { WorkerThread } from "../node/thread";

/** The thread that reads, counts and replays, so that the extension host never waits. */
export class WorkerClient extends WorkerThread<WorkerApi> {
  constructor(
    handlers: Partial<Handlers<WorkerHostApi>>,
    onDeath: (cause: Error) => void,
    thread = new Worker(join(__dirname, "worker.js")),
  ) {
    super(thread, handlers, onDeath);
  }
}
