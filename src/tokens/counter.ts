import { FIRST_HIGH, FIRST_LOW, nextHigh, nextLow } from "../base/hash";
import { HashTable } from "./hash-table";

export type CountTokens = (text: string) => number;

/** Encoding takes quadratic time on an unbroken run, so runs are cut. Each cut may add about a token. */
const LONGEST_RUN = 512;
const LONG_RUN = new RegExp(
  String.raw`[\p{L}\p{M}]{${LONGEST_RUN}}|\s{${LONGEST_RUN}}|[^\s\p{L}\p{N}]{${LONGEST_RUN}}`,
  "gu",
);

const enum CharacterKind {
  Other,
  Letter,
  Digit,
  Apostrophe,
  Space,
  OtherSpace,
  NotAscii,
  NotAsciiSpace,
}

const KINDS = new Uint8Array(1 << 16).fill(CharacterKind.NotAscii);
for (let code = 0; code < 0x80; code++) KINDS[code] = kindOf(String.fromCharCode(code));
// Unicode's other white space. The range includes some neighbours, which merely get fewer cuts.
for (const code of [0x85, 0xa0, 0x1680, 0x205f, 0x3000]) KINDS[code] = CharacterKind.NotAsciiSpace;
KINDS.fill(CharacterKind.NotAsciiSpace, 0x2000, 0x2030);

function kindOf(character: string): CharacterKind {
  if (/\s/.test(character))
    return character === " " ? CharacterKind.Space : CharacterKind.OtherSpace;
  if (/[a-z]/i.test(character)) return CharacterKind.Letter;
  if (/\d/.test(character)) return CharacterKind.Digit;
  return character === "'" ? CharacterKind.Apostrophe : CharacterKind.Other;
}

/** No token runs on past the end of an ASCII word or number, nor from anything visible into a space. */
function isCut(previous: CharacterKind, next: CharacterKind): boolean {
  if (next === previous || next >= CharacterKind.NotAscii) return false;
  if (previous === CharacterKind.Letter) return next !== CharacterKind.Apostrophe;
  if (previous === CharacterKind.Digit) return true;
  return (
    next === CharacterKind.Space &&
    previous !== CharacterKind.OtherSpace &&
    previous !== CharacterKind.NotAsciiSpace
  );
}

const CUTS = Uint8Array.from({ length: 64 }, (_, pair) => Number(isCut(pair >> 3, pair & 7)));

/** Counts as `encode` does, but faster: text is cut where no token can cross, and each piece is counted once. */
export function createCounter(encode: CountTokens): CountTokens {
  const known = new HashTable();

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
    const tokens = piece.length > LONGEST_RUN ? countLongPiece(piece) : encode(piece);
    known.set(high, low, tokens);
    return tokens;
  }

  function count(text: string): number {
    let tokens = 0;
    for (let start = 0, at = 0; start < text.length; start = at) {
      let high = FIRST_HIGH;
      let low = FIRST_LOW;
      for (let previous: number = CharacterKind.Space; at < text.length; at++) {
        const code = text.charCodeAt(at);
        const kind = KINDS[code] ?? 0;
        if (CUTS[(previous << 3) | kind]) break;
        high = nextHigh(high, code);
        low = nextLow(low, code);
        previous = kind;
      }
      tokens += known.get(high, low) || learn(text.slice(start, at), high, low);
    }
    return tokens;
  }

  return count;
}
