import { isObject } from "./json";

/**
 * `change` over `base`: objects merge, and everything else replaces. Neither is altered.
 * Under a key in `shallow`, each member replaces its namesake whole.
 */
export function merge<T>(base: T, change: unknown, shallow: readonly string[] = []): T {
  if (!isObject(base) || !isObject(change)) return (change ?? base) as T;
  const merged = Object.entries(change).map(([key, value]) => {
    const old = Object.hasOwn(base, key) ? base[key] : undefined;
    const isShallow = shallow.includes(key) && isObject(old) && isObject(value);
    return [key, isShallow ? { ...old, ...value } : merge(old, value, shallow)] as const;
  });
  return { ...base, ...Object.fromEntries(merged) };
}
