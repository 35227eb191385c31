import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { Channel, type Handlers, type Packet } from "../base/channel";
import type { WorkerApi, WorkerHostApi } from "../inspector/protocol";

/** The thread that reads, counts and replays, so that the extension host never waits. */
export class WorkerClient extends Channel<WorkerApi> {
  /** It has died or been ended, so its failures are no news. */
  isStopped = false;
  private readonly thread: Worker;

  constructor(
    handlers: Partial<Handlers<WorkerHostApi>>,
    onDeath: (cause: Error) => void,
    thread = new Worker(join(__dirname, "worker.js")),
  ) {
    super((packet) => thread.postMessage(packet), handlers);
    this.thread = thread;
    const die = (reason: string) => {
      if (this.isStopped) return;
      const cause = new Error(`The worker that holds it stopped: ${reason}`);
      this.stop(cause);
      onDeath(cause);
    };
    thread.on("message", (packet: Packet) => this.isStopped || this.receive(packet));
    thread.on("error", ({ code, message }: NodeJS.ErrnoException) =>
      die(code === "ERR_WORKER_OUT_OF_MEMORY" ? "it ran out of memory." : message),
    );
    thread.on("exit", (status) => die(`it ended with status ${status}.`));
  }

  dispose(): void {
    this.stop(new Error("The inspector was closed."));
    void this.thread.terminate();
  }

  private stop(cause: Error): void {
    this.isStopped = true;
    this.close(cause);
  }
}
