/** Distinctive values: those that a model could hardly write without having seen them. */
import { rememberWeakly } from "../../base/remember";
import { textOf, type Part } from "../../transcript/parts";

type ValueKind = "url" | "file" | "id" | "number";

const URL = /https?:\/\/[^\s"'`<>()[\]\\]*[\w/]/g;
// These two find what is rare in text, a dot or a digit, and the start of its word is found afterwards.
const EXTENSION =
  /\.(?:[cm]?[jt]sx?|py|go|rs|java|rb|php|cs|cpp|[ch]|sh|md|txt|jsonl?|ya?ml|toml|xml|html|css|sql|csv|log|lock|pdf|png)\b/g;
const FROM_DIGIT = /\d[\w-]*(?:\.\d+)?/g;
/** Names that a model can guess, because most projects have them. */
const COMMON_FILE =
  /^(?:readme|changelog|contributing|license|claude|agents|gemini|index|main|app|lib|mod|cli|server|__init__|__main__|setup|conftest|config|settings|types|utils?|tests?|styles?|package(?:-lock)?|tsconfig|pyproject|requirements|cargo|yarn|pom|(?:docker-)?compose|(?:node|next|vue))\./i;
const WORD_CODES = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[\w-]/.test(String.fromCharCode(code))),
);

/** Years, round figures and powers of two come to a model's mind unprompted. */
function isDistinctiveNumber(word: string): boolean {
  if (!/^(?:\d{4,}|\d{2,}\.\d{2,})$/.test(word)) return false;
  return !/^(?:19|20)\d\d$|00$/.test(word) && !Number.isInteger(Math.log2(Number(word)));
}

/** Letters and digits together, but not a word with one digit on the end, as in "int32" or "python3". */
const isId = (word: string) =>
  word.length >= 5 &&
  word.length <= 100 &&
  /[a-z]/i.test(word) &&
  /\d.*\d|^[A-Z]+-\d/.test(word) &&
  !/^[a-z]+\d\d$/i.test(word);

/** Each match of `pattern`, from the start of the word that it is in, and the length of that start. */
function eachWord(
  text: string,
  pattern: RegExp,
  visit: (word: string, stemLength: number) => void,
): void {
  let end = 0;
  for (const { index, 0: tail } of text.matchAll(pattern)) {
    let start = index;
    while (start > end && WORD_CODES[text.charCodeAt(start - 1)]) start--;
    visit(text.slice(start, (end = index + tail.length)), index - start);
  }
}

/** A part's text with spaces for escaped line breaks, which in JSON would join their "n" to the next word. */
export const spacedTextOf = (part: Part) => textOf(part).replace(/\\[nrt]/g, " ");

/** Visits each value, as often as it occurs. */
export function eachValue(part: Part, visit: (value: string, kind: ValueKind) => void): void {
  const text = spacedTextOf(part);
  for (const [url] of text.matchAll(URL)) visit(url, "url");
  // A file goes by its name alone, since one path is written in many ways.
  eachWord(text, EXTENSION, (file, stem) => {
    if (stem >= 2 && stem <= 80 && !COMMON_FILE.test(file)) visit(file, "file");
  });
  eachWord(text, FROM_DIGIT, (dashed) => {
    const word = dashed.length < 4 ? "" : dashed.replace(/^-+/, "");
    if (word.length < 4) return;
    if (isDistinctiveNumber(word)) visit(word, "number");
    else if (isId(word)) visit(word, "id");
  });
}

export const valuesOf = rememberWeakly((part: Part) => {
  const values = new Map<string, ValueKind>();
  eachValue(part, (value, kind) => values.set(value, kind));
  return values;
});
