/** Looks for some text in what is sent. Arguments and many results are JSON, where it is escaped. */
import { stringifyJson } from "../base/json";
import { rememberByIndex, rememberWeakly } from "../base/remember";
import { textOf, type Part } from "../transcript/parts";
import type { Message, ToolDefinition, Utterance } from "../transcript/transcript";

export interface Finder {
  inText: (text: string) => boolean;
  inPart: (part: Part) => boolean;
  inMessage: (message: Utterance) => boolean;
  inTools: (tools: readonly ToolDefinition[]) => boolean;
}

function finderBy(inText: Finder["inText"]): Finder {
  const inPart = (part: Part) =>
    inText(textOf(part)) || (part.kind === "call" && inText(part.tool));
  const inParts = ({ parts }: Utterance) => parts.some(inPart);
  const inNumbered = rememberByIndex<Message, boolean>(inParts);
  return {
    inText,
    inPart,
    inMessage: (message) =>
      "index" in message ? inNumbered(message as Message) : inParts(message),
    inTools: rememberWeakly((tools: readonly ToolDefinition[]) =>
      tools.some(({ raw }) => inText(stringifyJson(raw))),
    ),
  };
}

/** The text as it is, and as it is within JSON. */
export const spellingsOf = (text: string) => [...new Set([text, stringifyJson(text).slice(1, -1)])];

/** For a policy's expectations, which mean just what they say. */
export function exactly(text: string): Finder {
  const spellings = spellingsOf(text);
  return finderBy((whole) => spellings.some((spelling) => whole.includes(spelling)));
}

/** Finds text as a person means it in a search, whatever its case and spacing. */
export function loosely(text: string): Finder {
  const pattern = loosePattern(text);
  return finderBy((whole) => pattern.test(whole));
}

const SPACE = String.raw`(?:\s|\\[nrt])`;
/** JSON is shown indented and often sent without spaces, so a space beside these may be missing. */
const PUNCTUATION = /[[\]{}:,]/;

/** Matches the text in any case, and with any run of white space for another. */
export function loosePattern(text: string): RegExp {
  const source = text.trim().replace(/\s+|[^\w]/g, (found, at: number, whole: string) => {
    if (/\S/.test(found)) return characterPattern(found);
    const isOptional = PUNCTUATION.test(`${whole[at - 1]}${whole[at + found.length]}`);
    return SPACE + (isOptional ? "*" : "+");
  });
  // Blank text matches nothing.
  return new RegExp(source || "[]", "i");
}

function characterPattern(character: string): string {
  const code = (each: string) => each.charCodeAt(0).toString(16).padStart(4, "0");
  if (character === '"') return String.raw`\\?"`;
  if (character === "\\") return String.raw`\\{1,2}`;
  if (character <= "~") return `\\${character}`;
  // Some programs write all that is not ASCII as an escape.
  const cases = [character.toLowerCase(), character.toUpperCase()].filter(
    ({ length }) => length === 1,
  );
  return `(?:${[character, ...new Set(cases.map((each) => String.raw`\\u${code(each)}`))].join("|")})`;
}
