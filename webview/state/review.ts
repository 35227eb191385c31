import { signal } from "@preact/signals";
import type { Review } from "../../src/protocol";

/** It follows each preview once the policy has come to rest. */
export const review = signal<Review>();
