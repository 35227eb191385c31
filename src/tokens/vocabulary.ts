/**
 * Counts with tiktoken's vocabulary. tiktoken itself takes half a second to index that, longer than
 * most logs take to count, so the build indexes it once and the tests hold the two equal.
 */
import type { CountTokens } from "./counter";
import { FIRST_HIGH, FIRST_LOW, nextHigh, nextLow } from "../base/hash";
import { HashTable } from "./hash-table";

const NO_RANK = 2 ** 30 - 1;

/** `tokens` are in the order of their ranks. The table holds each rank plus one. */
export function indexVocabulary(tokens: readonly Uint8Array[]): HashTable {
  const table = new HashTable();
  tokens.forEach((bytes, rank) =>
    table.set(bytes.reduce(nextHigh, FIRST_HIGH), bytes.reduce(nextLow, FIRST_LOW), rank + 1),
  );
  return table;
}

/** `pattern` is how the encoding splits text into words, in Rust's syntax. */
export function countWith(vocabulary: HashTable, pattern: string): CountTokens {
  const word = toRegExp(pattern);
  const encoder = new TextEncoder();
  // A word's bytes. For each that starts a token: the start of the next, and the rank of the two joined.
  let [bytes, next, ranks] = [new Uint8Array(), new Int32Array(), new Int32Array()];

  function rankOf(start: number, end: number): number {
    let high = FIRST_HIGH;
    let low = FIRST_LOW;
    for (let at = start; at < end; at++) {
      high = nextHigh(high, bytes[at] ?? 0);
      low = nextLow(low, bytes[at] ?? 0);
    }
    return vocabulary.get(high, low) || NO_RANK;
  }

  function rankPair(start: number, length: number): void {
    const second = next[start] ?? length;
    ranks[start] = second < length ? rankOf(start, next[second] ?? length) : NO_RANK;
  }

  /** Puts a word into `bytes`, and returns their number. Most are short and ASCII, which a loop copies faster. */
  function encode(text: string): number {
    for (let at = 0; at < text.length; at++)
      if ((bytes[at] = text.charCodeAt(at)) > 0x7f) return encoder.encodeInto(text, bytes).written;
    return text.length;
  }

  /** Byte pair encoding: the two neighbours that make the lowest rank join, until none make any. */
  function countWord(text: string): number {
    const room = text.length * 3;
    if (bytes.length < room)
      [bytes, next, ranks] = [new Uint8Array(room), new Int32Array(room), new Int32Array(room)];
    const length = encode(text);
    if (rankOf(0, length) < NO_RANK) return 1;
    for (let at = 0; at < length; at++) next[at] = at + 1;
    for (let at = 0; at < length; at++) rankPair(at, length);
    for (let tokens = length; ; tokens--) {
      let [lowest, start, before] = [NO_RANK, 0, -1];
      for (let at = 0, previous = -1; at < length; previous = at, at = next[at] ?? length) {
        if ((ranks[at] ?? NO_RANK) >= lowest) continue;
        lowest = ranks[at] ?? NO_RANK;
        start = at;
        before = previous;
      }
      if (lowest === NO_RANK) return tokens;
      next[start] = next[next[start] ?? 0] ?? length;
      rankPair(start, length);
      if (before >= 0) rankPair(before, length);
    }
  }

  return (text) => text.match(word)?.reduce((tokens, each) => tokens + countWord(each), 0) ?? 0;
}

/** JavaScript has no group that ignores case, and its own idea of white space. */
function toRegExp(pattern: string): RegExp {
  const inAnyCase = (letter: string) =>
    `[${letter}${letter.toUpperCase()}${letter === "s" ? "ſ" : ""}]`;
  const source = pattern
    .replace(
      /\(\?i:([^)]*)\)/g,
      (_, choices: string) => `(?:${choices.replace(/[a-z]/g, inAnyCase)})`,
    )
    .replaceAll("\\s", "\\p{White_Space}")
    .replaceAll("\\S", "\\P{White_Space}");
  return new RegExp(source, "gu");
}
