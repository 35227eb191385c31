import type { CountTokens } from "./counter";

const PASSAGES = 4;
const PASSAGE_CHARACTERS = 64;
/** A passage starts and ends within a word, which makes about this much more of it. */
const CUT_TOKENS = 0.75;

/** Counts a long text by a few passages of it. That is enough where usage will correct the count. */
export function bySample(count: CountTokens): CountTokens {
  return (text) => {
    const stride = text.length / PASSAGES;
    if (stride <= PASSAGE_CHARACTERS) return count(text);
    let tokens = 0;
    for (let passage = 0; passage < PASSAGES; passage++) {
      const start = Math.floor(passage * stride + (stride - PASSAGE_CHARACTERS) / 2);
      tokens += count(text.slice(start, start + PASSAGE_CHARACTERS)) - CUT_TOKENS;
    }
    return Math.round((tokens * stride) / PASSAGE_CHARACTERS);
  };
}
