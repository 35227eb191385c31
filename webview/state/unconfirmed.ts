import { computed, signal } from "@preact/signals";
import type { PolicyChange } from "../../src/policy/changes";

/** Changes that the preview does not show yet, in order, so that a control never jumps back. */
export const unconfirmed = signal<readonly PolicyChange[]>([]);

export const isPreviewed = computed(() => unconfirmed.value.length === 0);
