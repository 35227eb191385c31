/** A message in one line. */
import { excerpt } from "../base/wording";
import type { Cell, Subject } from "./protocol";
import type { Injected } from "../transcript/injected";
import { isBlank, isCall, textOf, type Part } from "../transcript/parts";
import { MAIN_AGENT, resultOf, type Message, type Utterance } from "../transcript/transcript";

/** More than the widest cell shows. */
const GIST_CHARACTERS = 200;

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

export function gistOf({ parts, injected }: Utterance): Pick<Cell, "label" | "text"> {
  const [call, ...otherCalls] = parts.filter(isCall);
  if (call) {
    const label = otherCalls.length > 0 ? `${call.tool} +${otherCalls.length}` : call.tool;
    return { label, text: excerpt(call.args, GIST_CHARACTERS) };
  }
  const said = parts.filter((part) => part.kind !== "reasoning" && !isBlank(part));
  const text = (said.length > 0 ? said : parts).slice(0, 4).map(glimpse).join(" ");
  const label = injected && INJECTED_NAMES[injected];
  // The label says what an opening tag would.
  const words = label ? text.replace(/^<[\w -]+> /, "") : text;
  return { label, text: excerpt(words, GIST_CHARACTERS) || "(empty)" };
}

function glimpse(part: Part): string {
  if (part.kind === "result") return part.content.slice(0, 4).map(glimpse).join(" ");
  return part.kind === "image" ? "[image]" : excerpt(textOf(part), GIST_CHARACTERS);
}
