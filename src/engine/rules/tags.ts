/**
 * What messages can have in common: a file or record that calls name, or a text or call that results
 * repeat. Each is given a number, its tag, once for all policies, so that a replay looks up no text.
 */
import { hashOf } from "../../base/hash";
import { remember, rememberByIndex, rememberWeakly } from "../../base/remember";
import type { Sizes } from "../../tokens/sizes";
import { namesIn, quotedLines } from "../../transcript/arguments";
import { isCall, textOf, type ResultPart } from "../../transcript/parts";
import type { Blueprint } from "../admit";

export interface Tags {
  /** What a reply's calls name. */
  readonly ofReply: (reply: Blueprint) => readonly Named[];
  readonly ofResult: (result: Blueprint) => ResultTags;
}

interface Named {
  readonly tag: number;
  readonly name: string;
  readonly isEdited: boolean;
}

interface ResultTags {
  readonly tool: string;
  /** What its own call names. */
  readonly named: readonly number[];
  /** Its text and its call. Results that share either are copies. */
  readonly repeated: readonly number[];
}

/** So much of a text's end, with its length, tells most texts apart. */
const ENDING_CHARACTERS = 64;

/** Blueprints belong to their sizes, and so do these. */
export const tagsIn = rememberWeakly<Sizes, Tags>(() => {
  let count = 0;
  const numberOfName = remember<string, number>(() => count++);
  const numberOfKey = remember<string | number, number>(() => count++);
  const firstByEnding = new Map<string, string>();

  /** Reading every result through would take longer than the replay, so only look-alikes are hashed. */
  function numberOfText(text: string): number {
    const ending = `${text.length} ${text.slice(-ENDING_CHARACTERS)}`;
    if (!firstByEnding.has(ending)) firstByEnding.set(ending, text);
    return numberOfKey(firstByEnding.get(ending) === text ? ending : hashOf(text));
  }

  return {
    ofReply: rememberByIndex(({ message }: Blueprint) =>
      message.parts.filter(isCall).flatMap((call) => {
        const isEdited = quotedLines(call).length > 0;
        return namesIn(call).map((name) => ({ tag: numberOfName(name), name, isEdited }));
      }),
    ),
    ofResult: rememberByIndex(({ trimmable }: Blueprint) => {
      const result = trimmable as ResultPart;
      const { tool = "", call } = result;
      return {
        tool,
        named: call ? namesIn(call).map(numberOfName) : [],
        repeated: repeatedBy(result).map(numberOfText),
      };
    }),
  };
});

/** A call with no arguments may well ask for the next of something. */
function repeatedBy(result: ResultPart): string[] {
  const { call, content, isError } = result;
  return [
    content.every(({ kind }) => kind === "text") && textOf(result),
    call && /\w/.test(call.args) && !isError && `${call.tool} ${call.args}`,
  ].filter((text) => typeof text === "string");
}
