/** Whether they are the same, or are objects of one shape whose fields are. */
export function isShallowEqual<T>(a: T, b: T | undefined): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  for (const key in a) if (a[key] !== b[key]) return false;
  return true;
}
