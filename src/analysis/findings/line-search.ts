/**
 * Looks for any number of lines in one pass over a text. The text is read as words of four bytes, and
 * each line is known by two words in a row from its middle, in each of the ways that it can lie across them.
 */
import { sumOf } from "../../base/collections";
import { spellingsOf } from "../finder";

const WORD_BYTES = 4;
/** A shorter line cannot be sure to hold two whole words, so it is known by one. */
const LONG_BYTES = 3 * WORD_BYTES - 1;

/** Words are hashed by multiplying, and the top 16 bits are a slot. More would fall out of the nearest caches. */
const MIX = 0x2e3779b1;
const SLOT_SHIFT = 16;

/** One way in which a line may lie. */
interface Sought {
  readonly line: string;
  /** Where its bytes are among those of all the lines, and how far into them its words start. */
  readonly start: number;
  readonly length: number;
  readonly offset: number;
  /** Another with the same hash. */
  readonly next: Sought | undefined;
}

const encoder = new TextEncoder();
/** Enough for a text of this length in UTF-8, and for reading two words from its last byte. */
const bytesFor = (length: number) => 3 * length + 2 * WORD_BYTES;

/** Each line must be at least seven characters long. */
export function searchFor(
  lines: readonly string[],
): (text: string, visit: (line: string) => void) => void {
  if (lines.length === 0) return () => undefined;
  const { bytes, isTaken, byHash } = tableOf(lines);
  let room = new Uint8Array(0);
  return (text, visit) => {
    if (room.length < bytesFor(text.length)) room = new Uint8Array(2 * bytesFor(text.length));
    const { written } = encoder.encodeInto(text, room);
    const words = new DataView(room.buffer);
    const check = (hash: number, at: number) => {
      for (let sought = byHash.get(hash); sought; sought = sought.next) {
        const { start, length, offset } = sought;
        let same = 0;
        while (same < length && room[at - offset + same] === bytes[start + same]) same++;
        if (same === length && at - offset + length <= written) visit(sought.line);
      }
    };
    for (let at = 0; at < written; at += WORD_BYTES) {
      const one = Math.imul(words.getInt32(at, true), MIX);
      const two = Math.imul(one ^ words.getInt32(at + WORD_BYTES, true), MIX);
      if (isTaken[one >>> SLOT_SHIFT]) check(one, at);
      if (isTaken[two >>> SLOT_SHIFT]) check(two, at);
    }
  };
}

function tableOf(lines: readonly string[]) {
  const spelt = lines.flatMap((line) => spellingsOf(line).map((text) => ({ line, text })));
  const bytes = new Uint8Array(bytesFor(sumOf(spelt, ({ text }) => text.length)));
  const words = new DataView(bytes.buffer);
  const isTaken = new Uint8Array(2 ** (32 - SLOT_SHIFT));
  const byHash = new Map<number, Sought>();
  let start = 0;
  for (const { line, text } of spelt) {
    const { written: length } = encoder.encodeInto(text, bytes.subarray(start));
    const middle = Math.max(length - LONG_BYTES, 0) >> 1;
    for (let offset = middle; offset < middle + WORD_BYTES; offset++) {
      let hash = Math.imul(words.getInt32(start + offset, true), MIX);
      if (length >= LONG_BYTES)
        hash = Math.imul(hash ^ words.getInt32(start + offset + WORD_BYTES, true), MIX);
      isTaken[hash >>> SLOT_SHIFT] = 1;
      byHash.set(hash, { line, start, length, offset, next: byHash.get(hash) });
    }
    start += length;
  }
  return { bytes, isTaken, byHash };
}
