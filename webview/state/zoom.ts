import { effect } from "@preact/signals";
import { transcript } from "./inspector";
import { keptForRun } from "./kept";
import { cycle, cycleCount } from "./stepping";

export type Zoom = readonly [from: number, to: number];

/** The cycles that the timeline shows, unless it shows them all. */
export const zoom = keptForRun<Zoom | undefined>("zoom", undefined);

function centre(width: number): void {
  const start = Math.max(
    Math.min(cycle.peek() - Math.round(width / 2), cycleCount.peek() - width),
    1,
  );
  zoom.value = width < cycleCount.peek() - 1 ? [start, start + width] : undefined;
}

/** Scales that range about the current cycle. */
export function zoomBy(factor: number): void {
  const [from, to] = zoom.value ?? [1, cycleCount.value];
  centre(Math.max(Math.round((to - from) * factor), 2));
}

// A step out of the range takes the range along. Zooming elsewhere does not move it.
let before: number | undefined;
effect(() => {
  const now = transcript.value && cycle.value;
  const [from, to] = zoom.peek() ?? [1, Infinity];
  if (now && before && now !== before && (now < from || now > to)) centre(to - from);
  before = now;
});
