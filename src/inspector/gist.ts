/** A message in one line. */
import { remember, rememberWeakly } from "../base/remember";
import { excerpt } from "../base/wording";
import type { Gist, Subject } from "./protocol";
import { injectedKindOf, type Injected } from "../transcript/injected";
import { isBlank, isCall, textOf, type Part } from "../transcript/parts";
import { MAIN_AGENT, resultOf, type Message, type Utterance } from "../transcript/transcript";
import { actionOf, GIST_CHARACTERS, resultGist } from "./actions";

export function subjectOf(message: Message): Subject {
  if (message.rewindsTo !== undefined) return "rewind";
  if (message.compaction) return "compaction";
  if (message.injected && !message.typed) return message.injected;
  if (resultOf(message)) return message.replaces === undefined ? "result" : "rewrite";
  if (message.role === "assistant") return message.parts.some(isCall) ? "call" : "reply";
  return message.role === "system" ? "system" : message.typed ? "typed" : "injected";
}

/** The author or addressee. The main thread of a run with sub-agents goes without saying. */
export function speakerOf({ author, audience, answers }: Message): string | undefined {
  const [addressee] = audience ?? [];
  if (answers || addressee === MAIN_AGENT) return undefined;
  return author ?? (addressee && `to ${addressee}`);
}

export const INJECTED_NAMES: Record<Injected, string> = {
  instructions: "Instructions",
  skill: "Skill",
  listing: "Listing",
  environment: "Environment",
  reminder: "Reminder",
  hook: "Hook output",
  file: "Attached file",
  command: "Command output",
  agent: "From another agent",
};

const LABELS: Partial<Record<Subject, string>> = {
  ...INJECTED_NAMES,
  system: "System prompt",
  typed: "User",
  injected: "Injected",
  compaction: "Compaction",
  rewind: "Rewind",
};

/** The gists of a transcript's messages. Each is made once, since a step shows most of the same rows again. */
export const gistsIn = remember((project: string) =>
  rememberWeakly((message: Message): Gist => ({
    label: LABELS[subjectOf(message)],
    ...gistOf(message, project, (message.answers?.parts.filter(isCall).length ?? 0) > 1),
  })),
);

export function gistOf(message: Utterance, project = "", namesCall = false): Gist {
  const result = resultOf(message);
  if (result) return resultGist(result, project, namesCall);
  const [call, ...otherCalls] = message.parts.filter(isCall);
  const said = message.parts.filter(
    (part) => part.kind !== "reasoning" && !isCall(part) && !isBlank(part),
  );
  if (call) {
    const action = actionOf([call, ...otherCalls], project);
    return { ...action, aside: action.aside ?? (wordsOf(said) || undefined) };
  }
  if (said.length === 0 && message.parts.some(({ kind }) => kind === "reasoning"))
    return { label: "Reasoning", text: wordsOf(message.parts) };
  // A person's own words come before what their program sent with them.
  const own = said.filter((part) => !injectedKindOf(part));
  return { text: wordsOf(own.length > 0 ? own : said) || "(empty)" };
}

function wordsOf(parts: readonly Part[]): string {
  const glimpse = (part: Part) => {
    if (part.kind === "image") return "[image]";
    const text = excerpt(textOf(part), 2 * GIST_CHARACTERS);
    // The label says what a program's tags would.
    return /^<[a-z]+[-_]/.test(text) ? text.replace(/<\/?[\w-]+>/g, " ") : text;
  };
  return excerpt(parts.slice(0, 4).map(glimpse).join(" "), GIST_CHARACTERS);
}
