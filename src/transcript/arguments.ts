/** What a call is about, read from its arguments by their form, whatever the tool. */
import { asArray, isObject, tryParseJson } from "../base/json";
import type { CallPart } from "./parts";

const PATH_KEY = /^(?:\w*path|\w*file|file_?name|uri)s?$/i;
const SUBJECT_KEY = /^(?:command|cmd|pattern|query|url|description)$/i;
const ID_KEY = /(?:^|_)id$|[a-z]I[dD]$/;
/** A name with an extension, and not one that goes on as code does. */
const FILE_NAME = /(?<![\w.-])[\w-][\w.-]{0,80}\.[a-z][a-z\d]{0,5}(?![\w(-]|\.\w)/g;
const PATCHED_FILE = /^(?:\*\*\* \w+ File: |\+\+\+ (?:b\/)?)(.+)/m;

/** Each text in the arguments, with its key. A list of words, as a command may be, is one text. */
function textsOf(value: unknown, key = ""): [key: string, text: string][] {
  if (typeof value === "string") return [[key, value]];
  if (isObject(value)) return Object.entries(value).flatMap(([key, each]) => textsOf(each, key));
  const texts = asArray(value)?.flatMap((each) => textsOf(each, key)) ?? [];
  const isCommand = SUBJECT_KEY.test(key) && texts.length > 1;
  return isCommand ? [[key, texts.map(([, text]) => text).join(" ")]] : texts;
}

const textsIn = ({ args }: CallPart) => textsOf(tryParseJson(args) ?? args);

/** The file that a call reads or changes, as it is written there. */
export const fileOf = (call: CallPart) => fileAmong(textsIn(call));

function fileAmong(texts: ReturnType<typeof textsOf>): string | undefined {
  for (const [key, text] of texts) {
    const file = PATH_KEY.test(key) ? text : PATCHED_FILE.exec(text)?.[1];
    if (file) return file;
  }
  return undefined;
}

/** The one argument that says most of what a call does: a command, a query, a file, or else the first. */
export function tellingArgument(call: CallPart): string {
  const texts = textsIn(call);
  return (
    texts.find(([key]) => SUBJECT_KEY.test(key))?.[1] ?? fileAmong(texts) ?? texts[0]?.[1] ?? ""
  );
}

/** The files and records that a call names. A file goes by its name alone, since one path is written in many ways. */
export function namesIn(call: CallPart): string[] {
  const names = textsIn(call).flatMap(([key, text]) => {
    if (ID_KEY.test(key)) return [text];
    const name = PATH_KEY.test(key) && /[^/\\]*$/.exec(text.slice(-200))?.[0];
    return name ? [name] : (text.match(FILE_NAME) ?? []);
  });
  return [...new Set(names)];
}
