import { setTimeout as sleep } from "node:timers/promises";
import type {
  InspectorState,
  Reading,
  StoredSummaries,
  TranscriptInfo,
} from "../inspector/protocol";
import type { Origin } from "./origin";
import type { WorkerClient } from "./worker-client";

/** Polling works on any file system, and outside the workspace. */
const POLL_MS = 300;
/** A large log takes a while to replay, so following it takes at most a third of the time. */
const REST_PER_WORK = 2;
const PROGRESS_MS = 100;

export interface Viewer {
  show(state: InspectorState): void;
  /** The transcript has been counted, or has changed since. */
  preview(transcript: TranscriptInfo, fault: string | undefined): Promise<void>;
  isWatching(): boolean;
}

/** Reads and counts a transcript, and then follows it until its worker stops. */
export async function load(
  worker: WorkerClient,
  origin: Origin,
  { run, summaries }: { run: number; summaries: StoredSummaries },
  viewer: Viewer,
): Promise<void> {
  let counted: Promise<void> | undefined;
  async function present({ transcript, fault }: Reading): Promise<void> {
    if (!transcript) return viewer.show({ status: "failed", message: fault ?? "" });
    await (counted ??= count(worker, transcript, viewer));
    await viewer.preview(transcript, fault);
  }

  const source = { file: origin.file, text: await origin.text(), run };
  await present(await worker.call("open", source, summaries));
  for (let workMs = 0; !worker.isStopped;) {
    await sleep(Math.max(POLL_MS, REST_PER_WORK * workMs));
    workMs = 0;
    if (!viewer.isWatching() || !origin.mayHaveChanged) continue;
    const start = performance.now();
    const reading = await worker.call("update", await origin.text());
    if (!reading) continue;
    await present(reading);
    workMs = performance.now() - start;
  }
}

async function count(
  worker: WorkerClient,
  transcript: TranscriptInfo,
  viewer: Viewer,
): Promise<void> {
  for (let share = 0, shownAt = -Infinity; share < 1; share = await worker.call("count")) {
    if (performance.now() - shownAt < PROGRESS_MS) continue;
    viewer.show({ status: "counting", transcript, share });
    shownAt = performance.now();
  }
}
