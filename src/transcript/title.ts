/** What to call a run, in a list or on a tab. */
import { excerpt } from "../base/wording";
import { injectedKindOf } from "./injected";
import { joinText } from "./parts";
import type { Message, Transcript } from "./transcript";

export const TITLE_CHARACTERS = 100;

/** How agents mark the person's words, where they send them among text of their own. */
const MARKED_WORDS = /<(userRequest|user_query|user_input|task)\b[^>]*>|^## My request for \w+:/m;

/** The log's own title, else the start of the person's own words. */
export function titleOf({ title, messages }: Transcript): string | undefined {
  let words = title?.trim();
  for (const message of messages) words ||= message.typed ? wordsIn(message).trim() : undefined;
  return words ? excerpt(words, TITLE_CHARACTERS) : undefined;
}

function wordsIn({ parts }: Message): string {
  const text = joinText(parts.filter((part) => part.kind === "text" && !injectedKindOf(part)));
  if (/^\s*<command-/.test(text))
    return `${element(text, "command-name")} ${element(text, "command-args")}`;
  if (text.startsWith("<bash-input>")) return `!${element(text, "bash-input")}`;
  const mark = MARKED_WORDS.exec(text);
  return mark ? upToEnd(text.slice(mark.index + mark[0].length), mark[1]) : text;
}

const element = (text: string, tag: string) => upToEnd(text.split(`<${tag}>`)[1] ?? "", tag);

const upToEnd = (text: string, tag?: string) => (tag ? (text.split(`</${tag}>`)[0] ?? "") : text);
