import { keptForRun } from "./kept";
import { cycle, cycleCount } from "./stepping";

export type Zoom = readonly [from: number, to: number];

/** The cycles that the timeline shows, unless it shows them all. */
export const zoom = keptForRun<Zoom | undefined>("zoom", undefined);

/** Scales that range about the current cycle. */
export function zoomBy(factor: number): void {
  const [from, to] = zoom.value ?? [1, cycleCount.value];
  const width = Math.max(Math.round((to - from) * factor), 2);
  const start = Math.max(
    Math.min(cycle.value - Math.round(width / 2), cycleCount.value - width),
    1,
  );
  zoom.value = width < cycleCount.value - 1 ? [start, start + width] : undefined;
}
