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
import { NEVER, type History } from "../steps";

export interface Tag {
  /** The index of the first message that has it. */
  first: number;
  /** The number of its latest link. */
  lastLink: number;
}

export interface Tags {
  /** How many links have been made to any tag, by any replay. */
  links: number;
  /** The indexes of the messages that have a tag of an earlier one. No other needs a link. */
  readonly repeats: ReadonlySet<number>;
  /** What a reply's calls name. */
  readonly ofReply: (reply: Blueprint) => readonly Named[];
  readonly ofResult: (result: Blueprint) => ResultTags;
}

export interface Named {
  readonly tag: Tag;
  readonly name: string;
  readonly isEdited: boolean;
}

export interface ResultTags {
  readonly tool: string;
  /** What its own call names. */
  readonly named: readonly Tag[];
  /** Its text and its call. Results that share either are copies. */
  readonly repeated: readonly Tag[];
}

/** So much of a text's end, with its length, tells most texts apart. */
const ENDING_CHARACTERS = 64;

const tagsByHistory = new WeakMap<History, Tags>();

/** A history that is resumed with newer sizes still has its blueprints, and so keeps its tags. */
export function tagsOf(history: History, sizes: Sizes): Tags {
  const tags = tagsByHistory.get(history) ?? tagsIn(sizes);
  tagsByHistory.set(history, tags);
  return tags;
}

/** Blueprints belong to their sizes, and so do these. */
const tagsIn = rememberWeakly<Sizes, Tags>(() => {
  const tagOfName = remember<string, Tag>(unusedTag);
  const tagOfKey = remember<string | number, Tag>(unusedTag);
  const firstByEnding = new Map<string, string>();
  const repeats = new Set<number>();

  function heldBy(index: number, tag: Tag): Tag {
    if (tag.first !== NEVER && tag.first !== index) repeats.add(Math.max(tag.first, index));
    tag.first = Math.min(tag.first, index);
    return tag;
  }

  /** Reading every result through would take longer than the replay, so only look-alikes are hashed. */
  function tagOfText(text: string): Tag {
    const ending = `${text.length} ${text.slice(-ENDING_CHARACTERS)}`;
    const first = firstByEnding.get(ending);
    if (first === undefined) firstByEnding.set(ending, text);
    return tagOfKey(first === undefined || first === text ? ending : hashOf(text));
  }

  return {
    links: 0,
    repeats,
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
    ofResult: rememberByIndex(({ trimmable, index, answersAt }: Blueprint) => {
      const result = trimmable as ResultPart;
      const { tool = "", call } = result;
      const calledAt = answersAt < 0 ? index : answersAt;
      return {
        tool,
        named: Array.from(call ? namesIn(call) : [], (name) => heldBy(calledAt, tagOfName(name))),
        repeated: Array.from(repeatedBy(result), (text) => heldBy(index, tagOfText(text))),
      };
    }),
  };
});

const unusedTag = (): Tag => ({ first: NEVER, lastLink: 0 });

/** A call with no arguments may well ask for the next of something. */
function repeatedBy(result: ResultPart): string[] {
  const { call, content, isError } = result;
  return [
    content.every(({ kind }) => kind === "text") && textOf(result),
    call && /\w/.test(call.args) && !isError && `${call.tool} ${call.args}`,
  ].filter((text) => typeof text === "string");
}
