/**
 * Counts with tiktoken's vocabulary. tiktoken itself takes half a second to index that, longer than
 * most logs take to count, so the build indexes it once and the tests hold the two equal.
 */
import type { CountTokens } from "./counter";
import { FIRST_HIGH, FIRST_LOW, HashTable, nextHigh, nextLow } from "./hash-table";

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
  let bytes = new Uint8Array();

  function rankOf(start: number, end: number | undefined): number {
    if (end === undefined) return Infinity;
    let [high, low] = [FIRST_HIGH, FIRST_LOW];
    for (let at = start; at < end; at++) {
      high = nextHigh(high, bytes[at] ?? 0);
      low = nextLow(low, bytes[at] ?? 0);
    }
    return vocabulary.get(high, low) || Infinity;
  }

  /** Byte pair encoding: the two neighbours that make the lowest rank join, until none make any. */
  function countWord(text: string): number {
    if (bytes.length < text.length * 3) bytes = new Uint8Array(text.length * 6);
    const { written } = encoder.encodeInto(text, bytes);
    if (rankOf(0, written) < Infinity) return 1;
    const [starts, ranks]: [number[], number[]] = [[], []];
    const rankOfPair = (at: number) => rankOf(starts[at] ?? 0, starts[at + 2]);
    for (let at = 0; at <= written; at++) starts.push(at);
    for (let at = 0; at < written; at++) ranks.push(rankOfPair(at));
    for (let lowest; (lowest = Math.min(...ranks)) < Infinity;) {
      const at = ranks.indexOf(lowest);
      starts.splice(at + 1, 1);
      ranks.splice(at + 1, 1);
      ranks[at] = rankOfPair(at);
      if (at > 0) ranks[at - 1] = rankOfPair(at - 1);
    }
    return ranks.length;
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
