/** What a call changes in a file, as the lines of a diff. An edit is known by its form, whatever the tool. */
import { asArray, isObject, tryParseJson } from "../base/json";
import { rememberWeakly } from "../base/remember";
import { fileOf } from "../transcript/arguments";
import type { CallPart } from "../transcript/parts";
import { NEW_KEY, OLD_KEY, SOUGHT_KEY } from "../transcript/quotes";

const WHOLE_FILE_KEY = /^(?:contents?|file_?text)$/i;
const PATCH = /^(?:\*\*\* (?:Update|Add|Delete) File:|@@ -\d)[^]*?(?=^\*\*\* End Patch|(?![^]))/m;
const REPLACE_BLOCK = /^[<-]{5,9} SEARCH.*\n([^]*?)^={5,9}.*\n([^]*?)^[>+]{5,9} REPLACE/gm;
const FILE_HEADING = /^(?:\*\*\* |--- a\/|\+\+\+ b\/)/;
/** Beyond this many pairs of lines, a passage is shown as replaced whole. */
const MOST_PAIRS = 250_000;

/** Each line starts with a space, `+` or `-`, or with `@` where passages part. Empty if the call is no edit. */
export const diffOf = rememberWeakly((call: CallPart): string[] =>
  passagesIn(tryParseJson(call.args) ?? call.args, fileOf(call) !== undefined).flatMap(
    (lines, at) => (at > 0 ? ["@@", ...lines] : lines),
  ),
);

export const countSigned = (diff: readonly string[], sign: "+" | "-") =>
  diff.filter((line) => line.startsWith(sign)).length;

/** The text before the edit, or after it. */
export const sideOf = (diff: readonly string[], sign: "+" | "-") =>
  diff
    .filter((line) => !line.startsWith(sign === "+" ? "-" : "+"))
    .map((line) => `${line.startsWith("@") ? line : line.slice(1)}\n`)
    .join("");

function passagesIn(value: unknown, namesFile: boolean): string[][] {
  if (typeof value === "string") return passagesInText(value);
  if (!isObject(value)) return asArray(value)?.flatMap((each) => passagesIn(each, namesFile)) ?? [];
  const textAt = (pattern: RegExp) =>
    Object.entries(value).find(
      (member): member is [string, string] =>
        pattern.test(member[0]) && typeof member[1] === "string",
    )?.[1];
  const [before, after] = [
    textAt(OLD_KEY) ?? (namesFile ? textAt(SOUGHT_KEY) : undefined),
    textAt(NEW_KEY),
  ];
  if (before !== undefined && after !== undefined) return [compare(before, after)];
  const whole = namesFile ? textAt(WHOLE_FILE_KEY) : undefined;
  return whole ? [compare("", whole)] : passagesIn(Object.values(value), namesFile);
}

function passagesInText(text: string): string[][] {
  const patch = PATCH.exec(text)?.[0];
  if (patch)
    return [linesOf(patch).map((line) => (FILE_HEADING.test(line) ? `@@ ${line.slice(4)}` : line))];
  return Array.from(text.matchAll(REPLACE_BLOCK), ([, before = "", after = ""]) =>
    compare(before, after),
  );
}

const linesOf = (text: string) => (text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []);

/** Keeps the longest run of lines that both have in the same order. */
function compare(before: string, after: string): string[] {
  const [old, fresh] = [linesOf(before), linesOf(after)];
  const width = fresh.length + 1;
  const isSmall = old.length * fresh.length <= MOST_PAIRS;
  const common = new Int32Array(isSmall ? (old.length + 1) * width : 0);
  const commonFrom = (a: number, b: number) => common[a * width + b] ?? 0;
  for (let a = old.length - 1; isSmall && a >= 0; a--)
    for (let b = fresh.length - 1; b >= 0; b--)
      common[a * width + b] =
        old[a] === fresh[b]
          ? commonFrom(a + 1, b + 1) + 1
          : Math.max(commonFrom(a + 1, b), commonFrom(a, b + 1));

  const lines: string[] = [];
  for (let a = 0, b = 0; a < old.length || b < fresh.length;) {
    if (old[a] === fresh[b]) lines.push(` ${old[(b++, a++)]}`);
    else if (a < old.length && (b === fresh.length || commonFrom(a + 1, b) >= commonFrom(a, b + 1)))
      lines.push(`-${old[a++]}`);
    else lines.push(`+${fresh[b++]}`);
  }
  return lines;
}
