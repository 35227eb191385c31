import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { Channel, type Handlers, type Packet } from "../base/channel";
import type { WorkerApi, WorkerHostApi } from "../protocol";

/** The thread that reads, counts and replays, so that the extension host never waits. */
export class WorkerClient extends Channel<WorkerApi> {
  private readonly thread: Worker;

  constructor(handlers: Handlers<WorkerHostApi>, onDeath: (cause: Error) => void) {
    const thread = new Worker(join(__dirname, "worker.js"));
    super((packet) => thread.postMessage(packet), handlers);
    this.thread = thread;
    thread.on("message", (packet: Packet) => this.receive(packet));
    thread.on("error", ({ message }) => {
      const cause = new Error(`The worker stopped: ${message}`);
      this.close(cause);
      onDeath(cause);
    });
  }

  dispose(): void {
    this.close(new Error("The inspector was closed."));
    void this.thread.terminate();
  }
}
