import type { Tuning } from "../analysis/tuning";
import type { PolicyFile } from "../policy/parse";
import type { Session } from "../session/session";
import { DEFAULT_TRIALS, tuning } from "../session/tune";

/** How long the worker searches before it answers the page again. */
const SLICE_MS = 40;

/** A search that goes on a little at each call. */
export function startTuning(
  session: Session,
  policy: PolicyFile,
): () => { result?: Tuning; share: number } {
  const search = tuning([session], policy);
  let result: Tuning | undefined;
  return () => {
    for (const end = performance.now() + SLICE_MS; performance.now() < end;) {
      const next = search.next();
      if (next.done) return { result, share: 1 };
      result = next.value;
    }
    return { result, share: (result?.tried ?? 0) / (DEFAULT_TRIALS + 1) };
  };
}
