import { computed, effect, signal } from "@preact/signals";
import type { StepCommand } from "../../src/inspector/protocol";
import { shownColumns, transcript } from "./inspector";
import { keptForRun } from "./kept";

const PLAY_INTERVAL_MS = 250;

/** Zero for the end. A transcript opens there, where the policy has done most, and stays there as it grows. */
const chosen = keptForRun("cycle", 0);

export const cycleCount = computed(() => transcript.value?.cycleCount ?? 1);
export const cycle = computed(() => Math.min(chosen.value || Infinity, cycleCount.value));
export const isFollowing = computed(() => chosen.value === 0);
export const playing = signal(false);

const bursts = computed(() =>
  shownColumns.value.flatMap(({ burstCycles }) => [...burstCycles]).sort((a, b) => a - b),
);

/** Where a command would go, or undefined when it has nowhere to go. */
export function destinationOf(command: Exclude<StepCommand, "play">): number | undefined {
  const now = cycle.value;
  const target = {
    first: () => 1,
    previous: () => Math.max(now - 1, 1),
    next: () => Math.min(now + 1, cycleCount.value),
    last: () => cycleCount.value,
    previousBurst: () => bursts.value.findLast((burst) => burst < now),
    nextBurst: () => bursts.value.find((burst) => burst > now),
  }[command]();
  return target === now ? undefined : target;
}

function moveTo(target: number): void {
  chosen.value = target >= cycleCount.value ? 0 : Math.max(Math.round(target), 1);
}

export function goTo(target: number): void {
  playing.value = false;
  moveTo(target);
}

export function step(command: StepCommand): void {
  if (command !== "play") return goTo(destinationOf(command) ?? cycle.value);
  if (!playing.value && cycle.value === cycleCount.value) moveTo(1);
  playing.value = !playing.value;
}

effect(() => {
  if (!playing.value) return;
  const timer = setInterval(() => {
    moveTo(cycle.value + 1);
    playing.value = cycle.value < cycleCount.value;
  }, PLAY_INTERVAL_MS);
  return () => clearInterval(timer);
});
