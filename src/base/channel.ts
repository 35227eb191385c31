import { InputError, messageOf, type Place } from "./error";

export type Methods<Api> = { [Method in keyof Api]: (...args: never[]) => unknown };

/** An implementation of `Api`, whose methods may answer later. */
export type Handlers<Api extends Methods<Api>> = {
  [Method in keyof Api]: (
    ...args: Parameters<Api[Method]>
  ) => ReturnType<Api[Method]> | PromiseLike<ReturnType<Api[Method]>>;
};

export type Packet =
  | { id?: number; method: string; args: unknown[] }
  | { id: number; result?: unknown; failure?: { reason: string; place?: Place } };

/** Typed calls across a message port. Every call settles: with a result, an error, or on `close`. */
export class Channel<Remote extends Methods<Remote>> {
  private readonly waiting = new Map<
    number,
    { resolve(value: unknown): void; reject(error: Error): void }
  >();
  private nextId = 0;
  private closedBy: Error | undefined;

  constructor(
    private readonly post: (packet: Packet) => void,
    private readonly handlers: object = {},
  ) {}

  call<Method extends keyof Remote & string>(
    method: Method,
    ...args: Parameters<Remote[Method]>
  ): Promise<Awaited<ReturnType<Remote[Method]>>> {
    return new Promise((resolve, reject) => {
      if (this.closedBy) return reject(this.closedBy);
      const id = this.nextId++;
      this.waiting.set(id, { resolve, reject });
      this.post({ id, method, args });
    });
  }

  /** A call with no answer, for a receiver that may be gone, such as a hidden page. */
  notify<Method extends keyof Remote & string>(
    method: Method,
    ...args: Parameters<Remote[Method]>
  ): void {
    if (!this.closedBy) this.post({ method, args });
  }

  receive(packet: Packet): void {
    if ("method" in packet) return void this.answer(packet);
    const { id, result, failure } = packet;
    const caller = this.waiting.get(id);
    this.waiting.delete(id);
    if (!failure) caller?.resolve(result);
    else
      caller?.reject(
        failure.place ? new InputError(failure.place, failure.reason) : new Error(failure.reason),
      );
  }

  close(cause: Error): void {
    this.closedBy ??= cause;
    for (const caller of this.waiting.values()) caller.reject(cause);
    this.waiting.clear();
  }

  private async answer({ id, method, args }: Extract<Packet, { method: string }>): Promise<void> {
    const handlers = this.handlers as Record<string, (...args: unknown[]) => unknown>;
    try {
      const result = await handlers[method]?.(...args);
      if (id !== undefined && !this.closedBy) this.post({ id, result });
    } catch (error) {
      if (id === undefined) throw error;
      const failure =
        error instanceof InputError
          ? { reason: error.reason, place: error.place }
          : { reason: messageOf(error) };
      if (!this.closedBy) this.post({ id, failure });
    }
  }
}
