import { SHORTEST_LINE } from "../../transcript/quotes";
import { spellingsOf } from "../finder";

/** Each character moves the hash along by four bits, so it is that of the last eight. */
const roll = (hash: number, code: number) => (hash << 4) ^ code;
const slotOf = (hash: number) => Math.imul(hash, 0x9e3779b1) >>> 16;

/** Looks for any number of these lines in one pass over a text, by the hash of each one's middle. */
export function searchFor(
  lines: readonly string[],
): (text: string, visit: (line: string) => void) => void {
  if (lines.length === 0) return () => undefined;
  // Any larger, and it falls out of the processor's nearest cache.
  const isTaken = new Uint8Array(2 ** 16);
  const byHash = new Map<number, { line: string; spelling: string; last: number }[]>();
  for (const line of lines) {
    for (const spelling of spellingsOf(line)) {
      const last = ((spelling.length + SHORTEST_LINE) >> 1) - 1;
      let hash = 0;
      for (let at = 0; at <= last; at++) hash = roll(hash, spelling.charCodeAt(at));
      isTaken[slotOf(hash)] = 1;
      const sought = { line, spelling, last };
      if (!byHash.get(hash)?.push(sought)) byHash.set(hash, [sought]);
    }
  }
  return (text, visit) => {
    for (let at = 0, hash = 0; at < text.length; at++) {
      if (!isTaken[slotOf((hash = roll(hash, text.charCodeAt(at))))]) continue;
      for (const { line, spelling, last } of byHash.get(hash) ?? [])
        if (text.startsWith(spelling, at - last)) visit(line);
    }
  };
}
