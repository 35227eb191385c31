import type { Tuning } from "../analysis/tuning";
import type { PolicyFile } from "../policy/parse";
import type { Session } from "../session/session";
import { DEFAULT_TRIALS, tuning } from "../session/tune";
import { advance } from "./slices";

/** A search that goes on a little at each call. */
export function startTuning(
  session: Session,
  policy: PolicyFile,
): () => { result?: Tuning; share: number } {
  const search = tuning([session], policy);
  let result: Tuning | undefined;
  return () => {
    const { value, done } = advance(search);
    result = value ?? result;
    return { result, share: done ? 1 : (result?.tried ?? 0) / (DEFAULT_TRIALS + 1) };
  };
}
