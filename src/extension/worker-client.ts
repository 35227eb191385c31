import { join } from "node:path";
import { Worker } from "node:worker_threads";
import type { Handlers } from "../base/channel";
import type { WorkerApi, WorkerHostApi } from "../inspector/protocol";
import { WorkerThread } from "../node/thread";

/** With this much room for new objects, most replays of a long run are dropped before V8 has had to move them. */
export const WORKER_LIMITS = { maxYoungGenerationSizeMb: 192 };

/** The thread that reads, counts and replays, so that the extension host never waits. */
export class WorkerClient extends WorkerThread<WorkerApi> {
  constructor(
    handlers: Partial<Handlers<WorkerHostApi>>,
    onDeath: (cause: Error) => void,
    thread = new Worker(join(__dirname, "worker.js"), { resourceLimits: WORKER_LIMITS }),
  ) {
    super(thread, handlers, onDeath);
  }
}
