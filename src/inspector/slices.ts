import { setImmediate as nextTurn } from "node:timers/promises";

/** How long the worker works at a long task before it answers the page again. */
const SLICE_MS = 10;

/** Takes steps for a moment. Returns the value of the last and, if there are no more, their result. */
export function advance<Value, Result>(
  steps: Iterator<Value, Result>,
): { value?: Value; done: boolean; result?: Result } {
  let value: Value | undefined;
  for (const end = performance.now() + SLICE_MS; performance.now() < end;) {
    const next = steps.next();
    if (next.done) return { value, done: true, result: next.value };
    value = next.value;
  }
  return { value, done: false };
}

/** Takes all the steps, answering the page in between. Undefined if they stopped being wanted. */
export async function finish<Result>(
  steps: Iterator<unknown, Result>,
  isWanted: () => boolean,
): Promise<Result | undefined> {
  while (isWanted()) {
    const { done, result } = advance(steps);
    if (done) return result;
    await nextTurn();
  }
  return undefined;
}
