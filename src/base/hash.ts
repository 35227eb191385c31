// Two unrelated multiplicative hashes, with the constants of FNV-1a and MurmurHash3.
export const FIRST_HIGH = 0x811c9dc5 | 0;
export const FIRST_LOW = 0x1b873593;
export const nextHigh = (high: number, code: number) => Math.imul(high ^ code, 0x01000193);
export const nextLow = (low: number, code: number) =>
  Math.imul(((low << 13) | (low >>> 19)) + code, 0xcc9e2d51 | 0);

/** 53 bits of the two. A map takes long texts of one length as alike, but not their hashes. */
export function hashOf(text: string): number {
  let [high, low] = [FIRST_HIGH, FIRST_LOW];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    high = nextHigh(high, code);
    low = nextLow(low, code);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
