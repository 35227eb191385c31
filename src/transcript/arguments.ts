/** What a call is about, read from its arguments by their form, whatever the tool. */
import { asArray, isObject, tryParseJson } from "../base/json";
import { rememberWeakly } from "../base/remember";
import type { CallPart } from "./parts";
import { linesQuotedIn } from "./quotes";

const PATH_KEY = /^(?:\w*path|\w*file|file_?name|uri)s?$/i;
const SUBJECT_KEY = /^(?:command|cmd|pattern|query|url|description)$/i;
const ID_KEY = /(?:^|_)id$|[a-z]I[dD]$/;
/** A name with an extension, unless it continues as code does, such as `a.b(` or `a.b.c`. */
const FILE_NAME = /(?<![\w.-])[\w-][\w.-]{0,80}\.[a-z][a-z\d]{0,5}(?![\w(-]|\.\w)/g;
const PATCHED_FILE = /^(?:\*\*\* \w+ File: |\+\+\+ (?:b\/)?)(.+)/m;

type Texts = [key: string, text: string][];

/** All of it is found at once, so that the arguments are parsed once. */
const readingOf = rememberWeakly(({ args }: CallPart) => {
  const value = tryParseJson(args) ?? args;
  const texts = textsOf(value);
  const file = fileAmong(texts);
  const telling = texts.find(([key]) => SUBJECT_KEY.test(key))?.[1] ?? file ?? texts[0]?.[1] ?? "";
  return { file, telling, names: namesAmong(texts), quoted: linesQuotedIn(value) };
});

/** The file that a call reads or changes, as it is written there. */
export const fileOf = (call: CallPart) => readingOf(call).file;

/** The one argument that says most of what a call does: a command, a query, a file, or else the first. */
export const tellingArgument = (call: CallPart) => readingOf(call).telling;

/** The files and records that a call names. */
export const namesIn = (call: CallPart): readonly string[] => readingOf(call).names;

/** The lines that a call quotes in order to change them. */
export const quotedLines = (call: CallPart): readonly string[] => readingOf(call).quoted;

/** Each text in the arguments, with its key. A list of words, as a command may be, is one text. */
function textsOf(value: unknown, key = ""): Texts {
  if (typeof value === "string") return [[key, value]];
  if (isObject(value)) return Object.entries(value).flatMap(([key, each]) => textsOf(each, key));
  const texts = asArray(value)?.flatMap((each) => textsOf(each, key)) ?? [];
  const isCommand = SUBJECT_KEY.test(key) && texts.length > 1;
  return isCommand ? [[key, texts.map(([, text]) => text).join(" ")]] : texts;
}

function fileAmong(texts: Texts): string | undefined {
  for (const [key, text] of texts) {
    const file = PATH_KEY.test(key) ? text : PATCHED_FILE.exec(text)?.[1];
    if (file) return file;
  }
  return undefined;
}

/** A file goes by its name alone, since one path is written in many ways. */
function namesAmong(texts: Texts): string[] {
  const names = texts.flatMap(([key, text]) => {
    if (ID_KEY.test(key)) return [text];
    const name = PATH_KEY.test(key) && /[^/\\]*$/.exec(text.slice(-200))?.[0];
    return name ? [name] : (text.match(FILE_NAME) ?? []);
  });
  return [...new Set(names)];
}
