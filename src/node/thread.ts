import type { Worker } from "node:worker_threads";
import { Channel, type Methods, type Packet } from "../base/channel";

/** Typed calls to a worker thread. If it dies, every call that is waiting fails with the cause. */
export class WorkerThread<Api extends Methods<Api>> extends Channel<Api> {
  /** It has died or been ended, so nothing more that it does is reported. */
  isStopped = false;

  constructor(
    private readonly worker: Worker,
    handlers: object = {},
    onDeath: (cause: Error) => void = () => {},
  ) {
    super((packet) => worker.postMessage(packet), handlers);
    const die = (reason: string) => {
      if (this.isStopped) return;
      const cause = new Error(`The worker that holds it stopped: ${reason}`);
      this.stop(cause);
      onDeath(cause);
    };
    worker.on("message", (packet: Packet) => this.isStopped || this.receive(packet));
    worker.on("error", ({ code, message }: NodeJS.ErrnoException) =>
      die(code === "ERR_WORKER_OUT_OF_MEMORY" ? "it ran out of memory." : message),
    );
    worker.on("exit", (status) => die(`it ended with status ${status}.`));
  }

  dispose(): void {
    this.stop(new Error("The inspector was closed."));
    void this.worker.terminate();
  }

  private stop(cause: Error): void {
    this.isStopped = true;
    this.close(cause);
  }
}
