import { computed, signal } from "@preact/signals";
import { kept } from "./kept";

/** Below this width, the panel would leave too little for a view beside the transcript. */
const roomy = matchMedia("(min-width: 820px)");
const hasRoom = signal(roomy.matches);
roomy.addEventListener("change", ({ matches }) => (hasRoom.value = matches));

/** Null until the user has opened or closed the panel. */
const chosen = kept<boolean | null>("panel", null);

export const panelOpen = computed(() => chosen.value ?? hasRoom.value);

export function togglePanel(): void {
  chosen.value = !panelOpen.value;
}

export const timelineOpen = kept("timeline", true);

/** These sizes are in pixels. Each is null until the user has dragged it, and follows the window's size. */
export const timelineHeight = kept<number | null>("timelineHeight", null);
export const detailHeight = kept<number | null>("detailHeight", null);
export const panelWidth = kept<number | null>("panelWidth", null);

export const pixels = (size: number | null) => (size === null ? undefined : `${size}px`);

export const TABS = ["Views", "Contents", "Findings", "Compare", "Tools"] as const;

export const tab = kept<(typeof TABS)[number]>("tab", "Views");
