/** The lines that a call quotes in order to change them. They are known by their form, whatever the tool. */
import { asArray, isObject, tryParseJson } from "../../base/json";
import type { CallPart } from "../../transcript/parts";
import { spellingsOf } from "../finder";

/** A shorter line, such as a closing brace, is found everywhere. */
const SHORTEST_LINE = 8;

const OLD_KEY = /^(?:old|original)[_-]?(?:string|str|text|content|code|source|lines?)?$/i;
const NEW_KEY = /^(?:new|replace|updated|after$|with$)/i;
const SOUGHT_KEY = /^(?:search|find|before|from|pattern|target|match)(?![_-]?(?:file|path))/i;

const SEARCH_BLOCK = /^[<-]{5,9} SEARCH.*\n([^]*?)(?:^={5,9}|(?![^]))/gm;
const FIRST_HUNK = /^(?:@@|\*\*\* Update File:)/m;
const CONTEXT_OR_REMOVED = /^(?!--- )[ -](.*)/gm;

export function quotedLines({ args }: CallPart): string[] {
  const lines = quotesIn(tryParseJson(args) ?? args).flatMap((quote) => quote.split("\n"));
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

/** Each character moves the hash along by four bits, so it is that of the last eight. */
const roll = (hash: number, code: number) => (hash << 4) ^ code;
const slotOf = (hash: number) => Math.imul(hash, 0x9e3779b1) >>> 14;

/** Looks for any number of these lines in one pass over a text, by the hash of each one's middle. */
export function searchFor(
  lines: readonly string[],
): (text: string, visit: (line: string) => void) => void {
  if (lines.length === 0) return () => undefined;
  const isTaken = new Uint8Array(2 ** 18);
  const byHash = new Map<number, { line: string; spelling: string; last: number }[]>();
  for (const line of lines) {
    for (const spelling of spellingsOf(line)) {
      const last = ((spelling.length + SHORTEST_LINE) >> 1) - 1;
      let hash = 0;
      for (let at = 0; at <= last; at++) hash = roll(hash, spelling.charCodeAt(at));
      isTaken[slotOf(hash)] = 1;
      const sought = { line, spelling, last };
      if (!byHash.get(hash)?.push(sought)) byHash.set(hash, [sought]);
    }
  }
  return (text, visit) => {
    for (let at = 0, hash = 0; at < text.length; at++) {
      if (!isTaken[slotOf((hash = roll(hash, text.charCodeAt(at))))]) continue;
      for (const { line, spelling, last } of byHash.get(hash) ?? [])
        if (text.startsWith(spelling, at - last)) visit(line);
    }
  };
}
