/**
 * Looks for any number of lines in one pass over a text. The text is read as words of four bytes, and
 * each line is known by two words in a row from its middle, in each of the ways that it can lie across them.
 */
import { spellingsOf } from "../finder";

const WORD_BYTES = 4;
/** A shorter line cannot be sure to hold two whole words, so it is known by one. */
const LONG_BYTES = 3 * WORD_BYTES - 1;

interface Sought {
  readonly line: string;
  readonly bytes: Uint8Array;
  /** Where in it the words start that it is known by. */
  readonly offset: number;
}

const keyOf = (first: number, second: number) => Math.imul(first - (second << 3), 0x2e3779b1) >>> 2;
/** A key has 30 bits. A table of many more than 16 of them falls out of the processor's nearest caches. */
const SLOT_SHIFT = 14;

const encoder = new TextEncoder();

/** Each line must be at least seven characters long. */
export function searchFor(
  lines: readonly string[],
): (text: string, visit: (line: string) => void) => void {
  if (lines.length === 0) return () => undefined;
  const isTaken = new Uint8Array(2 ** (30 - SLOT_SHIFT));
  const byKey = new Map<number, Sought[]>();
  for (const line of lines)
    for (const bytes of spellingsOf(line).map((spelling) => encoder.encode(spelling))) {
      const words = new DataView(bytes.buffer);
      const isLong = bytes.length >= LONG_BYTES;
      const start = isLong ? (bytes.length - LONG_BYTES) >> 1 : 0;
      for (let offset = start; offset < start + WORD_BYTES; offset++) {
        const second = isLong ? words.getInt32(offset + WORD_BYTES, true) : 0;
        const key = keyOf(words.getInt32(offset, true), second);
        isTaken[key >>> SLOT_SHIFT] = 1;
        const sought = { line, bytes, offset };
        if (!byKey.get(key)?.push(sought)) byKey.set(key, [sought]);
      }
    }

  let room = new Uint8Array(0);
  return (text, visit) => {
    const most = 3 * text.length + 2 * WORD_BYTES;
    if (room.length < most) room = new Uint8Array(2 * most);
    const { written } = encoder.encodeInto(text, room);
    const words = new DataView(room.buffer);
    const check = (key: number, at: number) => {
      for (const { line, bytes, offset } of byKey.get(key) ?? [])
        if (at - offset + bytes.length <= written && isAt(bytes, room, at - offset)) visit(line);
    };
    for (let at = 0; at < written; at += WORD_BYTES) {
      const first = words.getInt32(at, true);
      const short = keyOf(first, 0);
      const long = keyOf(first, words.getInt32(at + WORD_BYTES, true));
      if (isTaken[short >>> SLOT_SHIFT]) check(short, at);
      if (isTaken[long >>> SLOT_SHIFT]) check(long, at);
    }
  };
}

function isAt(sought: Uint8Array, bytes: Uint8Array, start: number): boolean {
  for (let at = 0; at < sought.length; at++) if (bytes[start + at] !== sought[at]) return false;
  return true;
}
