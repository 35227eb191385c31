/** Parsing is most of what a long request costs, and most of its list was parsed for the request before. */
import { asArray, dig, tryParseJson } from "../base/json";
import { lastIndexWhere } from "../base/search";

/** A request's list as it came over the wire. */
export interface ParsedList {
  /** The list's JSON, from just after its opening bracket. */
  readonly bytes: Buffer;
  /** Where each item ends. */
  readonly ends: readonly number[];
  readonly items: readonly unknown[];
}

/** Clients move their cache marks among the last few items, and leave those before as they were. */
export const RESTLESS_ITEMS = 4;

/** This many bytes of an item are enough to tell one conversation from another. */
const TELLING_BYTES = 256;

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] =
  Buffer.from('"\\,[]{}');

/** What `tryParseJson` gives, except that items of the list under `key` may be the very ones of an earlier list. */
export function parseWithList(
  bytes: Buffer,
  key: string,
  earlier: readonly ParsedList[],
): { value: unknown; list?: ParsedList } {
  const start = startOfList(bytes, key);
  if (start === undefined) return { value: tryParseJson(bytes.toString()) };
  const own = bytes.subarray(start);
  const like = earlier.findLast((list) => mayLeadTo(list, own));
  const count = like ? sharedItems(like, own) : 0;
  const from = like?.ends[count - 1] ?? 0;

  // A zero stands for the items that are known.
  const rest = `${bytes.toString("utf8", 0, start)}${count > 0 ? 0 : ""}${own.toString("utf8", from)}`;
  const value = tryParseJson(rest);
  const parsed = asArray(dig(value, key));
  const ends = (like?.ends.slice(0, count) ?? []).concat(endsOfItems(own, from));
  const items = like && count > 0 ? like.items.slice(0, count).concat(parsed?.slice(1)) : parsed;
  // The list that was found may not be the one that counts, if its key comes twice.
  if (
    !parsed ||
    items?.length !== ends.length ||
    startOfList(own, key, ends.at(-1), 2) !== undefined
  )
    return { value: tryParseJson(bytes.toString()) };
  return {
    value: Object.assign(value as object, { [key]: items }),
    list: { bytes: own, ends, items },
  };
}

function mayLeadTo({ bytes, ends }: ParsedList, other: Buffer): boolean {
  const [start, end] = [ends.at(-RESTLESS_ITEMS - 2) ?? 0, ends.at(-RESTLESS_ITEMS - 1) ?? 0];
  const isSameFrom = (from: number) =>
    isSame(bytes, other, from, Math.min(from + TELLING_BYTES, end));
  return end > 0 && isSameFrom(start) && isSameFrom(0);
}

const isSame = (a: Buffer, b: Buffer, from: number, to: number) =>
  to <= b.length && a.compare(b, from, to, from, to) === 0;

/** What follows an item shows that it has ended, so that is compared too. */
const sharedItems = ({ bytes, ends }: ParsedList, other: Buffer) =>
  lastIndexWhere(ends, (end) => isSame(bytes, other, 0, end) && isItemEnd(other[end])) + 1;

const isItemEnd = (byte: number | undefined) => byte === COMMA || byte === CLOSE_LIST;

/** Just after the bracket that follows this key of the outermost object. */
function startOfList(bytes: Buffer, key: string, from = 0, depth = 0): number | undefined {
  const [name, opening] = [Buffer.from(JSON.stringify(key)), /^\s*:\s*\[/];
  return walk(bytes, from, depth, (at, depth) => {
    if (depth !== 1 || !name.equals(bytes.subarray(at, at + name.length))) return undefined;
    const after = at + name.length;
    const found = opening.exec(bytes.toString("latin1", after, after + 16));
    return found ? after + found[0].length : undefined;
  });
}

function endsOfItems(list: Buffer, from: number): number[] {
  const ends: number[] = [];
  walk(list, from, 1, (at, depth) => {
    if (depth === 1 && isItemEnd(list[at]) && at > from) ends.push(at);
    return depth === 1 && list[at] === CLOSE_LIST ? at : undefined;
  });
  return ends;
}

/** Visits each comma, closing bracket and start of a string, until a visit returns a place. */
function walk(
  bytes: Buffer,
  from: number,
  depth: number,
  visit: (at: number, depth: number) => number | undefined,
): number | undefined {
  for (let at = from; at < bytes.length; at++) {
    const byte = bytes[at];
    const found = byte === QUOTE || isItemEnd(byte) ? visit(at, depth) : undefined;
    if (found !== undefined) return found;
    if (byte === OPEN_LIST || byte === OPEN_OBJECT) depth++;
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
    else if (byte === QUOTE)
      for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
  }
  return undefined;
}
