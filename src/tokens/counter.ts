export type CountTokens = (text: string) => number;

/** tiktoken takes quadratic time on an unbroken run, so runs are cut, at about a token a cut. */
const LONGEST_RUN = 512;
const LONG_RUN = new RegExp(
  String.raw`[\p{L}\p{M}]{${LONGEST_RUN}}|\s{${LONGEST_RUN}}|[^\s\p{L}\p{N}]{${LONGEST_RUN}}`,
  "gu",
);

/** About 50 MB of remembered pieces. */
const MOST_PIECES = 1 << 20;

const enum Kind {
  Other,
  Letter,
  Digit,
  Apostrophe,
  NotAscii,
}

const ASCII_KINDS = Uint8Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (/[a-z]/i.test(character)) return Kind.Letter;
  if (/\d/.test(character)) return Kind.Digit;
  return character === "'" ? Kind.Apostrophe : Kind.Other;
});

/**
 * Counts as `encode` does, but faster. No token of tiktoken's runs on past the end of an ASCII
 * word or number, so text can be cut there and each piece counted once. Given the encoding's own
 * `pattern`, a new piece is split by that first, since most of its words have been seen before.
 */
export function createCounter(encode: CountTokens, pattern?: string): CountTokens {
  const known = new Map<string, number>();

  // JavaScript has no group that ignores case, and agrees on \s only within ASCII.
  const anyCase = (_: string, choices: string) =>
    `(?:${choices.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`)})`;
  const word = pattern && new RegExp(pattern.replace(/\(\?i:([^)]*)\)/g, anyCase), "gu");

  function countNewPiece(piece: string): number {
    if (piece.length > LONGEST_RUN) return countLongPiece(piece);
    const words = word && !/[^\0-\x7f]/.test(piece) ? piece.match(word) : null;
    return words && words.length > 1
      ? words.reduce((tokens, each) => tokens + countPiece(each), 0)
      : encode(piece);
  }

  function countPiece(piece: string): number {
    let tokens = known.get(piece);
    if (tokens !== undefined) return tokens;
    tokens = countNewPiece(piece);
    if (known.size === MOST_PIECES) known.clear();
    known.set(piece, tokens);
    return tokens;
  }

  function countLongPiece(piece: string): number {
    let tokens = 0;
    let start = 0;
    for (const { index, 0: run } of piece.matchAll(LONG_RUN)) {
      tokens += encode(piece.slice(start, (start = index + run.length)));
    }
    return tokens + encode(piece.slice(start));
  }

  return (text) => {
    let tokens = 0;
    let start = 0;
    let previous: Kind = Kind.Other;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      const kind = (code < 128 ? ASCII_KINDS[code] : Kind.NotAscii) as Kind;
      if (kind === previous) continue;
      const endsPiece =
        kind !== Kind.NotAscii &&
        (previous === Kind.Digit || (previous === Kind.Letter && kind !== Kind.Apostrophe));
      if (endsPiece) tokens += countPiece(text.slice(start, (start = at)));
      previous = kind;
    }
    return start < text.length ? tokens + countPiece(text.slice(start)) : tokens;
  };
}
