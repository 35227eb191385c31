/** A count that needs no vocabulary. It is near enough where usage will correct it, and many times quicker. */

/**
 * The tokens that a character adds, and that a run of its kind does. They are a least-squares fit to
 * o200k_base on 4,800 passages of code, prose and logs. Those for other scripts were set on translated messages.
 */
const KINDS = [
  { characters: /[a-z]/, each: 0.02, run: 0.59 },
  { characters: /[A-Z]/, each: 0.15, run: 0.17 },
  { characters: /\d/, each: 0.25, run: 1.29 },
  { characters: / /, each: 0.02, run: 0.33 },
  { characters: /\t/, each: 0, run: 0.8 },
  { characters: /[\n\r]/, each: 0, run: 0.5 },
  { characters: /\p{ASCII}/u, each: 0.14, run: 0.73 },
  { characters: /[^\u2000-\uffff]/, each: 0.2, run: 0 },
  { characters: /[\u2000-\u2fff]/, each: 1.36, run: 0 },
  { characters: /[^]/, each: 0.7, run: 0 },
];

const findKind = (code: number) =>
  KINDS.findIndex(({ characters }) => characters.test(String.fromCharCode(code)));

/** Past ASCII there are three ranges: other alphabets, symbols, and East Asian scripts. */
const KIND_OF = new Uint8Array(1 << 16);
for (let code = 0; code < 0x80; code++) KIND_OF[code] = findKind(code);
for (const start of [0x80, 0x2000, 0x3000]) KIND_OF.fill(findKind(start), start);

/** A character's weight, by its own kind and that of the character before. */
const WEIGHTS = Float64Array.from(
  KINDS.flatMap((before) => KINDS.map((kind) => kind.each + (kind === before ? 0 : kind.run))),
);

const PASSAGES = 8;
const PASSAGE_CHARACTERS = 64;

/** A long text is judged by a few passages of it. */
export function guessTokens(text: string): number {
  const stride = text.length / PASSAGES;
  if (stride <= PASSAGE_CHARACTERS)
    return text ? Math.max(Math.round(weigh(text, 0, text.length)), 1) : 0;
  let tokens = 0;
  for (let passage = 0; passage < PASSAGES; passage++) {
    const start = Math.floor(passage * stride + (stride - PASSAGE_CHARACTERS) / 2);
    tokens += weigh(text, start, start + PASSAGE_CHARACTERS);
  }
  return Math.round((tokens * stride) / PASSAGE_CHARACTERS);
}

function weigh(text: string, start: number, end: number): number {
  let tokens = 0;
  let before = start > 0 ? (KIND_OF[text.charCodeAt(start - 1)] ?? 0) : 0;
  for (let at = start; at < end; at++) {
    const kind = KIND_OF[text.charCodeAt(at)] ?? 0;
    tokens += WEIGHTS[before * KINDS.length + kind] ?? 0;
    before = kind;
  }
  return tokens;
}
