/** What each reply uses that earlier messages hold. It is the same under every policy. */
import { rememberWeakly } from "../../base/remember";
import { isCall } from "../../transcript/parts";
import { resultOf, type Message } from "../../transcript/transcript";
import { eachValue } from "./values";

/** Something that a reply uses, with the messages that hold it: the first `count` of `holders` came earlier. */
export interface Need {
  kind: "value" | "repeat";
  /** The value, or the tool that was called again. */
  what: string;
  holders: readonly number[];
  count: number;
}

/** Going through a large transcript takes seconds, so a caller may take these steps ahead, a few at a time. */
export const indexOf = rememberWeakly((messages: readonly Message[]) => {
  const needs = new Map<Message | undefined, Need[]>();
  return { needs, steps: findNeeds(messages, needs) };
});

export function needsByReply(
  messages: readonly Message[],
): ReadonlyMap<Message | undefined, Need[]> {
  const { needs, steps } = indexOf(messages);
  while (!steps.next().done);
  return needs;
}

function* findNeeds(
  messages: readonly Message[],
  needs: Map<Message | undefined, Need[]>,
): Generator<void> {
  // Results list far more values than replies ever use, so only those are kept track of.
  const holders = new Map<string, number[]>();
  for (const { role, parts } of messages) {
    for (const part of role === "assistant" ? parts : [])
      eachValue(part, (value) => holders.set(value, []));
    yield;
  }

  const answers = new Map<string, number[]>();
  for (const message of messages) {
    const { role, parts, index } = message;
    const own: Need[] = [];
    for (const part of parts) {
      eachValue(part, (what) => {
        const found = holders.get(what);
        if (!found || found.at(-1) === index) return;
        if (role === "assistant" && found.length > 0)
          own.push({ kind: "value", what, holders: found, count: found.length });
        found.push(index);
      });
    }
    for (const { tool: what, args } of parts.filter(isCall)) {
      const found = answers.get(`${what} ${args}`);
      if (found) own.push({ kind: "repeat", what, holders: found, count: found.length });
    }
    if (own.length > 0) needs.set(message, own);

    const { call } = resultOf(message) ?? {};
    const key = call && `${call.tool} ${call.args}`;
    if (key && !answers.get(key)?.push(index)) answers.set(key, [index]);
    yield;
  }
}
