/** The lines that a call quotes in order to change them. They are known by their form, whatever the tool. */
import { asArray, isObject } from "../base/json";

/** A shorter line, such as a closing brace, is found everywhere. */
const SHORTEST_LINE = 8;

export const OLD_KEY = /^(?:old|original)[_-]?(?:string|str|text|content|code|source|lines?)?$/i;
export const NEW_KEY = /^(?:new|replace|updated|after$|with$)/i;
export const SOUGHT_KEY =
  /^(?:search|find|before|from|pattern|target|match)(?![_-]?(?:file|path))/i;

const SEARCH_BLOCK = /^[<-]{5,9} SEARCH.*\n([^]*?)(?:^={5,9}|(?![^]))/gm;
const FIRST_HUNK = /^(?:@@|\*\*\* Update File:)/m;
const CONTEXT_OR_REMOVED = /^(?!--- )[ -](.*)/gm;

export function linesQuotedIn(args: unknown): string[] {
  const lines = quotesIn(args).flatMap((quote) => quote.split("\n"));
  return [...new Set(lines.map((line) => line.trim()))].filter(
    ({ length }) => length >= SHORTEST_LINE,
  );
}

function quotesIn(value: unknown): string[] {
  if (typeof value === "string") return quotesInPatch(value);
  if (!isObject(value)) return asArray(value)?.flatMap(quotesIn) ?? [];
  const members = Object.entries(value);
  const replaces = members.some(([key, each]) => NEW_KEY.test(key) && typeof each === "string");
  return members.flatMap(([key, each]) => {
    if (typeof each !== "string") return quotesIn(each);
    if (OLD_KEY.test(key)) return [each];
    if (NEW_KEY.test(key)) return [];
    // Beside a replacement, any passage may be what it replaces. A single word may be a path.
    return replaces && (SOUGHT_KEY.test(key) || /\s/.test(each)) ? [each] : quotesInPatch(each);
  });
}

function quotesInPatch(text: string): string[] {
  const hunks = text.search(FIRST_HUNK);
  const found =
    hunks < 0 ? text.matchAll(SEARCH_BLOCK) : text.slice(hunks).matchAll(CONTEXT_OR_REMOVED);
  return Array.from(found, ([, quote = ""]) => quote);
}
