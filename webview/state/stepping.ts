import { batch, computed, effect, signal } from "@preact/signals";
import type { StepCommand } from "../../src/inspector/protocol";
import {
  focusAgent,
  focusColumn,
  focusedColumn,
  reachableColumns,
  shownColumns,
  transcript,
} from "./inspector";
import { keptForRun } from "./kept";

const PLAY_INTERVAL_MS = 250;

/** Zero for the end. A transcript opens there, where the policy has done most, and stays there as it grows. */
const chosen = keptForRun("cycle", 0);

export const cycleCount = computed(() => transcript.value?.cycleCount ?? 1);
export const cycle = computed(() => Math.min(chosen.value || Infinity, cycleCount.value));
export const isFollowing = computed(() => chosen.value === 0);
export const playing = signal(false);

const stops = computed(() =>
  Int32Array.from(reachableColumns.value.flatMap(({ stopCycles }) => [...stopCycles])).sort(),
);

/** The cycle of a burst or trim that the user jumped to. The grid then shows what changed, not the call. */
export const visited = signal<number>();

/** Where a command would go, or undefined when it has nowhere to go. */
export function destinationOf(command: Exclude<StepCommand, "play">): number | undefined {
  const now = cycle.value;
  const target = {
    first: () => 1,
    previous: () => Math.max(now - 1, 1),
    next: () => Math.min(now + 1, cycleCount.value),
    last: () => cycleCount.value,
    previousBurst: () => stops.value.findLast((stop) => stop < now),
    nextBurst: () => stops.value.find((stop) => stop > now),
  }[command]();
  return target === now ? undefined : target;
}

function moveTo(target: number): void {
  batch(() => {
    visited.value = undefined;
    chosen.value = target >= cycleCount.value ? 0 : Math.max(Math.round(target), 1);
  });
}

export function goTo(target: number): void {
  playing.value = false;
  moveTo(target);
}

/** Goes to a cycle and, if it has a burst or a trim, shows that agent and the rows that changed. */
export function visit(target: number): void {
  const column = [...shownColumns.value, ...reachableColumns.value].find(({ stopCycles }) =>
    stopCycles.includes(target),
  );
  batch(() => {
    goTo(target);
    if (!column) return;
    focusAgent(column.agent);
    if (!shownColumns.value.includes(column)) focusColumn(column.name);
    visited.value = target;
  });
}

/** Shows an agent, at a cycle where there is something of it to see. */
export function visitAgent(agent: string): void {
  batch(() => {
    focusAgent(agent);
    const { firstCycle = 1, lastCycle = 1, isSubAgent } = focusedColumn.value ?? {};
    if (cycle.value < firstCycle || (isSubAgent && cycle.value > lastCycle)) goTo(lastCycle);
  });
}

export function step(command: StepCommand): void {
  if (command !== "play") {
    const target = destinationOf(command);
    return void (target && (command.endsWith("Burst") ? visit : goTo)(target));
  }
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
