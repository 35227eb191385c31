import { computed, signal } from "@preact/signals";
import type { Review } from "../../src/inspector/protocol";

/** The findings. They arrive after a preview, once the policy has stopped changing. */
export const review = signal<Review>();

/** For each column, its flagged replies by message number. */
const losses = computed(
  () =>
    new Map(
      review.value?.losses.map(({ column, losses }) => [
        column,
        new Map(losses.map((loss) => [loss.neededIn, loss])),
      ]),
    ),
);

export const lossAt = (column: string | undefined, messageNumber: number) =>
  losses.value.get(column ?? "")?.get(messageNumber);
