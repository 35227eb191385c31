import { CountTable } from "./count-table";

export type CountTokens = (text: string) => number;

/** tiktoken takes quadratic time on an unbroken run, so runs are cut, at about a token a cut. */
const LONGEST_RUN = 512;
const LONG_RUN = new RegExp(
  String.raw`[\p{L}\p{M}]{${LONGEST_RUN}}|\s{${LONGEST_RUN}}|[^\s\p{L}\p{N}]{${LONGEST_RUN}}`,
  "gu",
);

const enum Kind {
  Other,
  Letter,
  Digit,
  Apostrophe,
  Space,
  OtherSpace,
  NotAscii,
  NotAsciiSpace,
}

const KINDS = new Uint8Array(1 << 16).fill(Kind.NotAscii);
for (let code = 0; code < 0x80; code++) KINDS[code] = kindOf(String.fromCharCode(code));
// Unicode's other white space, with some neighbours that only lose a cut by being listed.
for (const code of [0x85, 0xa0, 0x1680, 0x205f, 0x3000]) KINDS[code] = Kind.NotAsciiSpace;
KINDS.fill(Kind.NotAsciiSpace, 0x2000, 0x2030);

function kindOf(character: string): Kind {
  if (/\s/.test(character)) return character === " " ? Kind.Space : Kind.OtherSpace;
  if (/[a-z]/i.test(character)) return Kind.Letter;
  if (/\d/.test(character)) return Kind.Digit;
  return character === "'" ? Kind.Apostrophe : Kind.Other;
}

/** No token runs on past the end of an ASCII word or number, nor from anything visible into a space. */
function isCut(previous: Kind, next: Kind): boolean {
  if (next === previous || next >= Kind.NotAscii) return false;
  if (previous === Kind.Letter) return next !== Kind.Apostrophe;
  if (previous === Kind.Digit) return true;
  return next === Kind.Space && previous !== Kind.OtherSpace && previous !== Kind.NotAsciiSpace;
}

const CUTS = Uint8Array.from({ length: 64 }, (_, pair) => Number(isCut(pair >> 3, pair & 7)));

/**
 * Counts as `encode` does, but faster: text is cut where no token can cross, and each piece is
 * counted once. Given the encoding's own `pattern`, a new piece is split by that first, since most
 * of its words have been seen before.
 */
export function createCounter(encode: CountTokens, pattern?: string): CountTokens {
  const known = new CountTable();

  // JavaScript has no group that ignores case, and agrees on \s only within ASCII.
  const anyCase = (_: string, choices: string) =>
    `(?:${choices.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`)})`;
  const word = pattern && new RegExp(pattern.replace(/\(\?i:([^)]*)\)/g, anyCase), "gu");

  function countNewPiece(piece: string): number {
    if (piece.length > LONGEST_RUN) return countLongPiece(piece);
    const words = word && !/[^\0-\x7f]/.test(piece) ? piece.match(word) : null;
    return words && words.length > 1
      ? words.reduce((tokens, each) => tokens + count(each), 0)
      : encode(piece);
  }

  function countLongPiece(piece: string): number {
    let tokens = 0;
    let start = 0;
    for (const { index, 0: run } of piece.matchAll(LONG_RUN)) {
      const part = piece.slice(start, (start = index + run.length));
      tokens += part.length > LONGEST_RUN ? encode(part) : count(part);
    }
    return tokens + encode(piece.slice(start));
  }

  function learn(piece: string, high: number, low: number): number {
    const tokens = countNewPiece(piece);
    known.set(high, low, tokens);
    return tokens;
  }

  function count(text: string): number {
    let tokens = 0;
    for (let start = 0, at = 0; start < text.length; start = at) {
      // Two unrelated multiplicative hashes, with the constants of FNV-1a and MurmurHash3.
      let high = 0x811c9dc5 | 0;
      let low = 0x1b873593;
      for (let previous: number = Kind.Space; at < text.length; at++) {
        const code = text.charCodeAt(at);
        const kind = KINDS[code] ?? 0;
        if (CUTS[(previous << 3) | kind]) break;
        high = Math.imul(high ^ code, 0x01000193);
        low = Math.imul(((low << 13) | (low >>> 19)) + code, 0xcc9e2d51 | 0);
        previous = kind;
      }
      tokens += known.get(high, low) || learn(text.slice(start, at), high, low);
    }
    return tokens;
  }

  return count;
}
