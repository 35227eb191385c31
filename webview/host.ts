/** The page's only link to the outside. */
import { signal } from "@preact/signals";
import { Channel, type Packet } from "../src/base/channel";
import { messageOf } from "../src/base/error";
import type { HostApi, PageApi } from "../src/inspector/protocol";

declare function acquireVsCodeApi(): {
  postMessage(message: unknown): void;
  getState(): unknown;
  setState(state: unknown): void;
};

export const vscode = acquireVsCodeApi();

const handlers: Partial<PageApi> = {};
export const host = new Channel<HostApi>((packet) => vscode.postMessage(packet), handlers);

export function connect(page: PageApi): void {
  Object.assign(handlers, page);
  window.addEventListener("message", ({ data }) => host.receive(data as Packet));
  act("ready");
}

/** Why the user's last action failed, if it did. */
export const failure = signal<string>();

export function reportFailure(error: unknown): void {
  failure.value = messageOf(error);
}

/** Asks the host to do something, and shows the cause if it cannot. */
export function act<Method extends keyof HostApi>(
  method: Method,
  ...args: Parameters<HostApi[Method]>
): void {
  failure.value = undefined;
  host.call(method, ...args).catch(reportFailure);
}
