import { readFileSync } from "node:fs";
import fc from "fast-check";
import { get_encoding } from "tiktoken";
import { expect, test } from "vitest";
import { counterFor } from "../../src/node/tokenizer";
import { capContent } from "../../src/tokens/cap";
import { createCounter } from "../../src/tokens/counter";
import { textOf, textPart } from "../../src/transcript/parts";
import { SEEDED } from "../support/arbitraries";

const pieces = [
  "it",
  "'s",
  "'LL",
  "Camel",
  "CASE",
  "é",
  "\u0301",
  "12",
  "3456",
  "²",
  "中文",
  "😀",
  " ",
  "  ",
  "\n",
  "\r\n",
  "\t",
  "/",
  "_",
  '":"',
  ".",
  "<|endoftext|>",
];
const texts = fc
  .array(fc.constantFrom(...pieces), { maxLength: 40, size: "max" })
  .map((parts) => parts.join(""));

test.each(["o200k_base", "cl100k_base"])(
  "counting by pieces gives tiktoken's own total in %s",
  { timeout: 60_000 },
  (encoding) => {
    const plain = get_encoding(encoding);
    fc.assert(
      fc.property(
        texts,
        (text) => void expect(counterFor(encoding)(text)).toBe(plain.encode_ordinary(text).length),
      ),
      SEEDED,
    );
  },
);

test.each(["o200k_base", "cl100k_base"])(
  "any text is counted as tiktoken counts it in %s",
  (encoding) => {
    const plain = get_encoding(encoding);
    const odd = fc.constantFrom(
      "\u0085",
      "\ufeff",
      "\u00a0",
      "'ſ",
      "ǅ",
      "\ud800",
      "aaaaaaa",
      "=====",
    );
    // Characters that Unicode gained after tiktoken's tables were made may be split otherwise.
    const known = fc.integer({ min: 0, max: 0x52f }).map((code) => String.fromCodePoint(code));
    const unit = fc.oneof(
      known,
      odd,
      fc.constantFrom(...pieces),
      fc.string({ unit: "grapheme-ascii" }),
    );
    const agrees = (text) =>
      void expect(counterFor(encoding)(text)).toBe(plain.encode_ordinary(text).length);
    fc.assert(fc.property(fc.string({ unit, maxLength: 60, size: "max" }), agrees), SEEDED);
    agrees(readFileSync("package-lock.json", "utf8"));
  },
);

test("a special token is plain text", () => {
  expect(counterFor("o200k_base")("<|endoftext|>")).toBeGreaterThan(1);
});

test.each(["a", " ", "中", "="])(
  "the encoder is never given a long unbroken run of %j",
  (character) => {
    const lengths = [];
    const total = createCounter((text) => (lengths.push(text.length), text.length))(
      character.repeat(100_000),
    );
    expect(total).toBe(100_000);
    expect(Math.max(...lengths)).toBeLessThanOrEqual(512);
  },
);

test("a capped result fills its limit to within a few tokens, and splits no character", () => {
  const count = counterFor("o200k_base");
  const scale = { text: count, part: (part) => count(textOf(part)) };
  const property = fc.property(texts, fc.integer({ min: 16, max: 80 }), (text, limit) => {
    const [{ text: capped }] = capContent(
      { kind: "result", content: [textPart(`${text} x`.repeat(90))] },
      limit,
      scale,
    );
    expect(capped.isWellFormed()).toBe(true);
    expect(limit - count(capped)).toBeOneOf([0, 1, 2, 3]);
  });
  fc.assert(property, { ...SEEDED, numRuns: 200 });
});
