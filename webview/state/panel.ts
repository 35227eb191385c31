import { computed, signal } from "@preact/signals";
import { kept } from "./kept";

/** Below this width, the panel would leave too little for a view beside the transcript. */
const roomy = matchMedia("(min-width: 820px)");
const hasRoom = signal(roomy.matches);
roomy.addEventListener("change", ({ matches }) => (hasRoom.value = matches));

/** Null until the user has opened or closed it. */
const chosen = kept<boolean | null>("panel", null);

export const panelOpen = computed(() => chosen.value ?? hasRoom.value);

export function togglePanel(): void {
  chosen.value = !panelOpen.value;
}
