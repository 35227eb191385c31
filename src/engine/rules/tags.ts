/**
 * What messages can have in common: a file or record that calls name, or a text or call that results
 * repeat. Each has one tag for all policies, so that a replay looks up no text.
 */
import { hashOf } from "../../base/hash";
import { remember, rememberByIndex, rememberWeakly } from "../../base/remember";
import type { Sizes } from "../../tokens/sizes";
import { namesIn, quotedLines } from "../../transcript/arguments";
import { isCall, textOf, type ResultPart } from "../../transcript/parts";
import type { Blueprint } from "../admit";
import { NEVER } from "../steps";

/** The indexes of the first and last messages that have it so far. Most have only one, and need no links. */
export interface Tag {
  first: number;
  last: number;
}

export interface Tags {
  /** What a reply's calls name. */
  readonly ofReply: (reply: Blueprint) => readonly Named[];
  readonly ofResult: (result: Blueprint) => ResultTags;
}

interface Named {
  readonly tag: Tag;
  readonly name: string;
  readonly isEdited: boolean;
}

export interface ResultTags {
  readonly tool: string;
  /** The index of its own call, and what that names. */
  readonly calledAt: number;
  readonly named: readonly Tag[];
  /** Its text and its call. Results that share either are copies. */
  readonly repeated: readonly Tag[];
}

/** So much of a text's end, with its length, tells most texts apart. */
const ENDING_CHARACTERS = 64;

/** Blueprints belong to their sizes, and so do these. */
export const tagsIn = rememberWeakly<Sizes, Tags>(() => {
  const tagOfName = remember<string, Tag>(unusedTag);
  const tagOfKey = remember<string | number, Tag>(unusedTag);
  const firstByEnding = new Map<string, string>();

  /** Reading every result through would take longer than the replay, so only look-alikes are hashed. */
  function tagOfText(text: string): Tag {
    const ending = `${text.length} ${text.slice(-ENDING_CHARACTERS)}`;
    if (!firstByEnding.has(ending)) firstByEnding.set(ending, text);
    return tagOfKey(firstByEnding.get(ending) === text ? ending : hashOf(text));
  }

  return {
    ofReply: rememberByIndex(({ message, index }: Blueprint) =>
      message.parts.filter(isCall).flatMap((call) => {
        const isEdited = quotedLines(call).length > 0;
        return namesIn(call).map((name) => ({
          tag: heldBy(index, tagOfName(name)),
          name,
          isEdited,
        }));
      }),
    ),
    ofResult: rememberByIndex(({ trimmable, index, answers }: Blueprint) => {
      const result = trimmable as ResultPart;
      const { tool = "", call } = result;
      const calledAt = answers?.index ?? index;
      return {
        tool,
        calledAt,
        named: (call ? namesIn(call) : []).map((name) => heldBy(calledAt, tagOfName(name))),
        repeated: repeatedBy(result).map((text) => heldBy(index, tagOfText(text))),
      };
    }),
  };
});

const unusedTag = (): Tag => ({ first: NEVER, last: -1 });

function heldBy(index: number, tag: Tag): Tag {
  tag.first = Math.min(tag.first, index);
  tag.last = Math.max(tag.last, index);
  return tag;
}

/** A call with no arguments may well ask for the next of something. */
function repeatedBy(result: ResultPart): string[] {
  const { call, content, isError } = result;
  return [
    content.every(({ kind }) => kind === "text") && textOf(result),
    call && /\w/.test(call.args) && !isError && `${call.tool} ${call.args}`,
  ].filter((text) => typeof text === "string");
}
