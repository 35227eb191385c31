/** Fields that several formats write alike. */
import { InputError, type JsonPath, type Place } from "../base/error";
import {
  asArray,
  asObject,
  asString,
  dig,
  isObject,
  stringifyJson,
  type JsonObject,
} from "../base/json";
import type { OpaquePart } from "../transcript/parts";

export function expectObject(value: unknown, place: Place, what: string): JsonObject {
  if (!isObject(value)) throw new InputError(place, `expected ${what} to be an object`);
  return value;
}

/** The message's role, looked up without regard to case. */
export function readRole<T>(message: JsonObject, roles: ReadonlyMap<string, T>, place: Place): T {
  const role = roles.get(readKeyword(message.role));
  if (role !== undefined) return role;
  const found = message.role === undefined ? "no role" : `the role ${stringifyJson(message.role)}`;
  throw new InputError(
    place,
    `this message has ${found}; expected ${[...roles.keys()].join(", ")}`,
  );
}

/** Text as it is, and any other value as its JSON. */
export function readText(value: unknown): string {
  return asString(value) ?? (value === undefined || value === null ? "" : stringifyJson(value));
}

const ENCODED_DATA = /"(?:data:[^,"]{0,100},)?[A-Za-z0-9+/=_-]{256}[^"\s\\]*"/g;

export function readOpaque(block: unknown): OpaquePart {
  const label = asString(dig(block, "type")) ?? "unknown";
  const text = stringifyJson(block).replace(ENCODED_DATA, '"(encoded data)"');
  return { kind: "opaque", label, text, raw: asObject(block) };
}

/** An ISO date, or seconds or milliseconds since the epoch. */
export function readTime(value: unknown): number | undefined {
  // 1e11 is 1973 in milliseconds and the year 5138 in seconds.
  const time =
    typeof value === "number"
      ? value * (value < 1e11 ? 1000 : 1)
      : Date.parse(asString(value) ?? "");
  return time > 0 && time < 1e14 ? time : undefined;
}

/** A key such as a role or a type, as it compares whatever its case. */
export const readKeyword = (value: unknown) => asString(value)?.trim().toLowerCase() ?? "";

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
