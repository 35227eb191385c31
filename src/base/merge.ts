import { isObject } from "./json";

/** `change` over `base`: objects merge; everything else replaces. Neither is altered. */
export function merge<T>(base: T, change: unknown): T {
  if (!isObject(base) || !isObject(change)) return (change ?? base) as T;
  const merged = Object.entries(change).map(
    ([key, value]) =>
      [key, merge(Object.hasOwn(base, key) ? base[key] : undefined, value)] as const,
  );
  return { ...base, ...Object.fromEntries(merged) };
}
