/** Turns a view's messages into the items of a request: the caller's own where there are any. */
import type { JsonObject } from "../base/json";
import type { SplitRequest } from "../readers/request";
import { contentIn, isBlank } from "../transcript/parts";
import { resultOf, type Dialect, type Item } from "../transcript/transcript";
import type { PartEdit, RequestFormat, RequestItem } from "./format";
import { rebase } from "./patch";
import type { ViewMessage } from "./view";

/** `given` is the request as the caller has it now. Its cache marks move from one call to the next. */
export function requestItemsOf(
  messages: readonly ViewMessage[],
  dialect: Dialect,
  format: RequestFormat,
  given: SplitRequest | undefined,
): RequestItem[] {
  const written: RequestItem[] = [];
  for (let index = 0, first; (first = messages[index]);) {
    const items = first.dialect === dialect ? first.items : undefined;
    let end = index + 1;
    while (items && messages[end]?.items?.[0] === items[0]) end++;
    const said = messages.slice(index, end);
    let followsCut = first.followsCut === true;
    const add = (value: JsonObject, at: RequestItem["at"], isEdited: boolean) => {
      written.push({ value, messages: said, index, at, isEdited, followsCut });
      followsCut = false;
    };

    if (!items) for (const value of format.compose(first, index)) add(value, undefined, true);
    for (const item of items ?? []) {
      const { value, at } = item;
      const current =
        !given || at === "appended" ? value : at === "prompt" ? given.prompt : given.items[at];
      // The caller has dropped it since, as some do with their system prompt.
      if (!current) continue;
      const patched = patchedItem(item, said, format);
      if (patched) add(rebase(value, patched, current) as JsonObject, at, patched !== value);
    }
    index = end;
  }
  return written;
}

/** Patched results by their first message. A live agent sends the same trimmed results at every call. */
const patchedResults = new WeakMap<
  ViewMessage,
  { said: readonly ViewMessage[]; value?: JsonObject }
>();

function patchedItem(
  item: Item,
  said: readonly ViewMessage[],
  format: RequestFormat,
): JsonObject | undefined {
  const first = said[0] as ViewMessage;
  if (said.length === 1 && !first.original && first.parts.length >= item.parts.length)
    return item.value;
  const known = patchedResults.get(first);
  if (known?.said.length === said.length && known.said.every((each, at) => each === said[at]))
    return known.value;
  const edits = [...said.flatMap(editsIn), ...partsGone(item, said)];
  const value = edits.length > 0 ? format.patch(item.value, edits, said) : item.value;
  if (first.role === "tool") patchedResults.set(first, { said, value });
  return value;
}

/** A rule puts one part in the place of another. Reasoning alone may be left out, and must be once it is edited. */
function editsIn({ original, parts }: ViewMessage): PartEdit[] {
  const others = parts.filter((part) => part.kind !== "reasoning");
  return (original?.parts ?? []).flatMap((from): PartEdit[] => {
    if (from.kind === "reasoning") return parts.includes(from) ? [] : [{ from, to: undefined }];
    const to = others.shift();
    return to === from ? [] : [{ from, to }];
  });
}

/** One item may hold several messages, such as results and what a person typed, which leave a view apart. */
function partsGone(item: Item, said: readonly ViewMessage[]): PartEdit[] {
  if (item.parts.length < 2) return [];
  const parts = said.flatMap((message) => (message.original ?? message).parts);
  const present = new Set([...parts, ...contentIn(parts)].map(({ raw }) => raw));
  return item.parts
    .filter((part) => part.raw && !present.has(part.raw) && !isBlank(part))
    .map((from) => ({ from, to: undefined }));
}

/** The caller's turns stay apart. Those that only we have made neighbours are joined, where the format wants that. */
export function joinNeighbours(items: readonly RequestItem[], format: RequestFormat): JsonObject[] {
  if (items.length < 2 || !format.join) return items.map(({ value }) => value);
  // Each join copies both sides, so one at a time would take quadratic time on a long run of results.
  const half = items.length >> 1;
  const left = joinNeighbours(items.slice(0, half), format);
  const right = joinNeighbours(items.slice(half), format);
  const joined =
    isOurSeam(items[half - 1] as RequestItem, items[half] as RequestItem) &&
    format.join(left.at(-1) as JsonObject, right[0] as JsonObject);
  return joined ? left.with(-1, joined).concat(right.slice(1)) : left.concat(right);
}

function isOurSeam(before: RequestItem, after: RequestItem): boolean {
  if (before.at === undefined || after.at === undefined || after.followsCut) return true;
  // The results of one reply may be appended one by one.
  const areResults = [before.messages.at(-1), after.messages[0]].every(
    (message) => message?.role === "tool" && resultOf(message),
  );
  return areResults && after.at === "appended";
}
