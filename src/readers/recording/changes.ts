/** Each request repeats most of the one before, so a recording holds only how its body differs. */
import { InputError, within, type Place } from "../../base/error";
import { hashOf } from "../../base/hash";
import { asArray, dig, mapValues, stringifyJson, type JsonObject } from "../../base/json";
import { isWrittenAlike } from "../exchanges/asked";
import type { LineOf } from "./schema";
import { rememberWeakly } from "../../base/remember";

export type BodyChanges = LineOf<"request">["body"];
type Segment = NonNullable<BodyChanges[string]["list"]>[number];

export function changesTo(body: JsonObject, earlier: JsonObject): BodyChanges {
  const changeOf = (value: unknown, before: unknown): BodyChanges[string] => {
    const list = asArray(value);
    if (!list) return isWrittenAlike(value, before) ? {} : { value };
    const segments = segmentsOf(list, asArray(before) ?? []);
    const [first] = segments;
    const isWhole = segments.length === 1 && Array.isArray(first) && first[1] === list.length;
    return isWhole && list.length === asArray(before)?.length ? {} : { list: segments };
  };
  return mapValues(body, (key, value) => changeOf(value, dig(earlier, key)));
}

/** The body that these changes give. All that is unchanged in it is the very object that `earlier` has. */
export function withChanges(earlier: JsonObject, changes: BodyChanges, place: Place): JsonObject {
  return mapValues(changes, (key, change) => {
    const before = dig(earlier, key);
    if (change.list) return joined(change.list, asArray(before) ?? [], within(place, key));
    return "value" in change ? change.value : before;
  });
}

function joined(segments: readonly Segment[], before: readonly unknown[], place: Place): unknown[] {
  let copied = 0;
  return segments.flatMap((segment) => {
    if (!Array.isArray(segment)) return [segment.value];
    const [from, count] = segment;
    // Copying more than there was would let a small file stand for a vast one.
    if (Math.max(from + count, (copied += count)) > before.length)
      throw new InputError(place, "this takes more from the request before than that has");
    return before.slice(from, from + count);
  });
}

function segmentsOf(list: readonly unknown[], before: readonly unknown[]): Segment[] {
  const segments: Segment[] = [];
  let [next, copied] = [0, 0];
  let places: Map<number, number> | undefined;
  function find(item: unknown): number | undefined {
    if (copied === before.length) return undefined;
    if (isWrittenAlike(item, before[next])) return next;
    places ??= new Map(before.map((each, at) => [hashOfItem(each), at]));
    const at = places.get(hashOfItem(item));
    return at !== undefined && isWrittenAlike(item, before[at]) ? at : undefined;
  }
  for (const value of list) {
    const [at, last] = [find(value), segments.at(-1)];
    if (at === undefined) segments.push({ value });
    else if (Array.isArray(last) && at === last[0] + last[1]) last[1]++;
    else segments.push([at, 1]);
    if (at !== undefined) copied++;
    next = (at ?? next) + 1;
  }
  return segments;
}

const hashOfObject = rememberWeakly((item: object) => hashOf(stringifyJson(item)));

const hashOfItem = (item: unknown) =>
  typeof item === "object" && item ? hashOfObject(item) : hashOf(String(item));
