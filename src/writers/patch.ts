/** Small changes to a caller's JSON, which leave all the rest the very same objects. */
import { asArray, isObject, type JsonObject } from "../base/json";
import { joinText } from "../transcript/parts";
import type { Utterance } from "../transcript/transcript";
import type { PartEdit, WrittenPart } from "./format";

/** An item whose parts are the blocks under `key`, with those that were edited written again. */
export function patchBlocks(
  item: JsonObject,
  key: string,
  edits: readonly PartEdit[],
  said: readonly Utterance[],
  write: (part: WrittenPart) => JsonObject,
): JsonObject | undefined {
  const blocks = asArray(item[key]);
  if (blocks && edits.every(({ from }) => from.raw)) {
    const patched = blocks.flatMap((block) => {
      const edit = edits.find(({ from }) => from.raw === block);
      return edit ? (edit.to ? [write(edit.to)] : []) : [block];
    });
    return patched.length > 0 ? { ...item, [key]: patched } : undefined;
  }
  // It is plain text, or user text that stands for a tool's output.
  const parts = said
    .flatMap(({ parts }) => parts)
    .filter((part) => part.kind !== "reasoning")
    .flatMap<WrittenPart>((part) => (part.kind === "result" && !part.raw ? part.content : part));
  return { ...item, [key]: blocks ? parts.map(write) : joinText(parts) };
}

/** The change from `before` to `after`, made to `current`: the same item as it stands in a later request. */
export function rebase(before: unknown, after: unknown, current: unknown): unknown {
  if (after === before) return current;
  if (current === before) return after;
  const [was, is, now] = [asArray(before), asArray(after), asArray(current)];
  if (was && is && now?.length === was.length) {
    if (is.length === was.length) return is.map((each, at) => rebase(was[at], each, now[at]));
    return is.map((each) => now[was.indexOf(each)] ?? each);
  }
  if (!isObject(before) || !isObject(after) || !isObject(current)) return after;
  const fields = Object.keys({ ...current, ...after }).map(
    (key) => [key, rebase(before[key], after[key], current[key])] as const,
  );
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

/** Providers refuse half a surrogate pair, which a tool that cuts its output can leave. */
export function wellFormed(value: unknown): unknown {
  if (typeof value === "string") return value.isWellFormed() ? value : value.toWellFormed();
  if (isWellFormed(value)) return value;
  return (
    asArray(value)?.map(wellFormed) ??
    Object.fromEntries(Object.entries(value as JsonObject).map((field) => field.map(wellFormed)))
  );
}

function isWellFormed(value: unknown): boolean {
  if (typeof value === "string") return value.isWellFormed();
  if (!isObject(value)) return asArray(value)?.every(isWellFormed) ?? true;
  for (const key in value) if (!key.isWellFormed() || !isWellFormed(value[key])) return false;
  return true;
}
