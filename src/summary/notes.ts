/** Picks out of one message what a summary should keep. */
import { excerpt } from "../base/wording";
import { isCall, joinText, textOf } from "../transcript/parts";
import { resultOf, type Utterance } from "../transcript/transcript";

export interface Notes {
  /** What was asked, in a typed message. */
  readonly asked: readonly string[];
  readonly decisions: readonly string[];
  readonly errors: readonly string[];
  readonly identifiers: readonly string[];
  readonly done: readonly string[];
}

/** Only this much of a long text is searched, from each end. */
const SEARCHED_CHARACTERS = 4000;
const LINE_CHARACTERS = 160;
/** A result lists far more than it is about, so few of its values are taken. */
const MOST_IDENTIFIERS = { said: 12, returned: 3 };

const DECISION =
  /\b(?:decid\w+|decision|conclu\w+|root cause|because|instead|must|confirmed|turns out|the (?:fix|problem|bug|issue) is|plan:)/i;
const ERROR =
  /\b\w*(?:Error|Exception)\b|\b(?:error|failed|fatal|denied|refused|not found|timed out)\b(?!"\s*:\s*(?:null|false|0|""|\[\]))/i;

/** URLs, paths, file names, and codes that mix letters and digits. */
const IDENTIFIER =
  /^(?:https?:\/\/.+|.*\w\/.*\w\.\w+|\/\w.*\/.+|[\w-]{2,}\.[a-z]{1,4}|(?=.*\d)(?=.*[a-z])[\w#-]{5,})$/i;

function identifiersIn(text: string): string[] {
  const words = text.match(/[\w/#][\w./#:@=?&%+-]{3,118}[\w/]/g) ?? [];
  return words.filter((word) => IDENTIFIER.test(word));
}

const sentencesIn = (text: string) => text.split(/(?<=[.!?])\s+|\n+/);
const line = (text: string) => excerpt(text, LINE_CHARACTERS);
const searched = (text: string) =>
  text.length > 2 * SEARCHED_CHARACTERS
    ? `${text.slice(0, SEARCHED_CHARACTERS)}\n${text.slice(-SEARCHED_CHARACTERS)}`
    : text;

/** A message whose result was capped or shaped is new in each replay, but that result is the same object. */
const notesBy = new WeakMap<object, Notes>();

export function notesOn(message: Utterance): Notes {
  const key = (message.role === "tool" && message.edited && resultOf(message)) || message;
  const notes = notesBy.get(key) ?? takeNotes(message);
  notesBy.set(key, notes);
  return notes;
}

function takeNotes(message: Utterance): Notes {
  const result = resultOf(message);
  const said = searched(joinText(message.parts.filter(({ kind }) => kind === "text")));
  const calls = message.parts.filter(isCall);
  const returned = result ? searched(textOf(result)) : "";
  const isReply = message.role === "assistant" || message.name !== undefined;

  const at = result?.isError ? 0 : returned.search(ERROR);
  const failure =
    at < 0
      ? ""
      : returned.slice(Math.max(returned.lastIndexOf("\n", at) + 1, at - LINE_CHARACTERS / 2));
  const spoken = [said, ...calls.map(({ args }) => searched(args))].flatMap(identifiersIn);
  return {
    asked: !isReply && !result && said ? [excerpt(said, 3 * LINE_CHARACTERS)] : [],
    decisions: isReply
      ? sentencesIn(said)
          .filter((sentence) => DECISION.test(sentence))
          .slice(0, 2)
          .map(line)
      : [],
    errors: failure ? [line(`${result?.tool ?? "a call"}: ${failure}`)] : [],
    identifiers: [
      ...[...new Set(identifiersIn(returned))].slice(0, MOST_IDENTIFIERS.returned),
      ...[...new Set(spoken)].slice(0, MOST_IDENTIFIERS.said),
    ],
    done:
      calls.length > 0
        ? calls.map(({ tool, args }) => excerpt(`${tool} ${args}`, 100))
        : isReply && said
          ? [excerpt(said, 100)]
          : [],
  };
}
