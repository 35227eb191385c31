/** Distinctive values: those that a model could hardly write without having seen them. */
import { rememberWeakly } from "../base/remember";
import { textOf, type Part } from "../transcript/parts";

export type ValueKind = "url" | "file" | "id" | "number";

const URL = /https?:\/\/[^\s"'`<>()[\]\\]*[\w/]/g;
/** A file goes by its name alone, since one path is written in many ways. */
const FILE =
  /(?<![\w-])[\w-]{2,80}\.(?:[cm]?[jt]sx?|py|go|rs|java|rb|php|cs|cpp|[ch]|sh|md|txt|jsonl?|ya?ml|toml|xml|html|css|sql|csv|log|lock|pdf|png)\b/g;
const WORD = /\w[\w-]*(?:\.\d+)?/g;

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

function valuesIn(text: string): Map<string, ValueKind> {
  // In JSON text, an escaped line break would join its "n" to the next word.
  const plain = text.replace(/\\[nrt]/g, " ");
  const values = new Map<string, ValueKind>();
  for (const [url] of plain.matchAll(URL)) values.set(url, "url");
  for (const [file] of plain.matchAll(FILE)) values.set(file, "file");
  for (const [word] of plain.matchAll(WORD)) {
    if (word.length < 4 || !/\d/.test(word)) continue;
    if (isDistinctiveNumber(word)) values.set(word, "number");
    else if (isId(word)) values.set(word, "id");
  }
  return values;
}

/** Reasoning is left out: models drop it whatever the policy. */
export const valuesOf = rememberWeakly((part: Part) =>
  valuesIn(part.kind === "reasoning" ? "" : textOf(part)),
);
