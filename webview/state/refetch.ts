import { effect, untracked } from "@preact/signals";
import { reportFailure } from "../host";
import { transcript } from "./inspector";

/** Fetches now, and again whenever one of the inputs changes. */
export function refetchOn(fetch: () => Promise<void>, ...inputs: { value: unknown }[]): void {
  effect(() => {
    for (const input of inputs) void input.value;
    // A worker that has stopped is reported by the whole page.
    untracked(fetch).catch((error: unknown) => transcript.value && reportFailure(error));
  });
}

export const afterPaint = () =>
  new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
