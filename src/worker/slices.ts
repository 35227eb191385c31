/** How long the worker works at a long task before it answers the page again. */
const SLICE_MS = 20;

/** Takes steps for a moment. Returns the value of the last, and whether there are no more. */
export function advance<Value>(steps: Iterator<Value, unknown>): { value?: Value; done: boolean } {
  let value: Value | undefined;
  for (const end = performance.now() + SLICE_MS; performance.now() < end;) {
    const next = steps.next();
    if (next.done) return { value, done: true };
    value = next.value;
  }
  return { value, done: false };
}
