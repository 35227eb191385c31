import * as lossless from "lossless-json";
import type { JsonPath } from "./error";

export type JsonObject = Record<string, unknown>;

/** Well within what recursive code, ours and the libraries', can walk. */
const MOST_LEVELS = 500;

export const TOO_DEEP = `its JSON is nested more than ${MOST_LEVELS} levels deep`;

/**
 * `JSON.parse`, except that an integer too large for a double becomes a bigint.
 * A RangeError means that it is `TOO_DEEP`.
 */
export function parseJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (!isRounded(value, 0)) return value;
  return lossless.parse(text, null, {
    parseNumber: (digits) =>
      lossless.isInteger(digits) && !Number.isSafeInteger(Number(digits))
        ? BigInt(digits)
        : Number(digits),
    onDuplicateKey: ({ newValue }) => newValue,
  });
}

/** Whether any integer in it may have been rounded. The same walk checks its depth. */
function isRounded(value: unknown, level: number): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (typeof value !== "object" || value === null) return false;
  if (level === MOST_LEVELS) throw new RangeError(TOO_DEEP);
  let found = false;
  if (Array.isArray(value)) for (const item of value) found = isRounded(item, level + 1) || found;
  else for (const key in value) found = isRounded((value as JsonObject)[key], level + 1) || found;
  return found;
}

/** The value that `text` holds, or undefined when it is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** The inverse of `parseJson`. */
export function stringifyJson(
  value: unknown,
  indent?: number,
  replacer?: (key: string, value: unknown) => unknown,
): string {
  try {
    if (!replacer) return JSON.stringify(value, null, indent) ?? "null";
  } catch {
    // It holds a bigint.
  }
  return lossless.stringify(value, replacer, indent) ?? "null";
}

/** What writing and parsing it would give. Strings are shared, which is what makes it cheap. */
export function copyJson(value: unknown): unknown {
  if (!isObject(value)) return asArray(value)?.map(copyJson) ?? value;
  const copy = { ...value };
  for (const key in copy) {
    if (copy[key] === undefined) delete copy[key];
    else copy[key] = copyJson(copy[key]);
  }
  return copy;
}

export const isSameJson = (a: unknown, b: unknown) => stringifyJson(a) === stringifyJson(b);

/** Like `isSameJson`, but keys may stand in any order, as they do in what a person types. */
export function isEquivalent(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return a === b;
  return (
    Array.isArray(a) === Array.isArray(b) &&
    Object.keys({ ...a, ...b }).every((key) => isEquivalent(dig(a, key), dig(b, key)))
  );
}

/** `text` indented if it is a JSON object or list, with every number as it was written. */
export function prettyJson(text: string): string | undefined {
  try {
    return /^\s*[[{]/.test(text) ? lossless.stringify(lossless.parse(text), null, 2) : undefined;
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

// Logs are untrusted, so each field is read as "this type, or absent".
export const asObject = (value: unknown) => (isObject(value) ? value : undefined);
export const asArray = (value: unknown) =>
  Array.isArray(value) ? (value as unknown[]) : undefined;
export const asString = (value: unknown) => (typeof value === "string" ? value : undefined);
export const asNumber = (value: unknown) => (typeof value === "number" ? value : undefined);

/** The value at the end of a chain of keys, or undefined where the chain breaks. */
export function dig(value: unknown, ...keys: (string | number)[]): unknown {
  for (const key of keys) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as JsonObject)[key];
  }
  return value;
}

/** The first of these paths that leads to a list with an entry that passes the test. */
export function findList(
  document: unknown,
  paths: readonly JsonPath[],
  test: (entry: unknown) => boolean,
): { list: readonly unknown[]; path: JsonPath } | undefined {
  for (const path of paths) {
    const list = asArray(dig(document, ...path));
    if (list?.some(test)) return { list, path };
  }
  return undefined;
}

/** Whether any text in it, at any depth, passes the test. */
export function someText(value: unknown, test: (text: string) => boolean): boolean {
  if (typeof value === "string") return test(value);
  return (
    typeof value === "object" && Object.values(value ?? {}).some((each) => someText(each, test))
  );
}

export const mapValues = <From, To>(
  object: Readonly<Record<string, From>>,
  change: (key: string, value: From) => To,
) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(key, value)]));

/** `object` without `keys`; the very same object when it has none of them. */
export function omit(object: JsonObject, keys: readonly string[]): JsonObject {
  if (!keys.some((key) => key in object)) return object;
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}
