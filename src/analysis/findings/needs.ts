/** What each reply uses that earlier messages hold. It is the same under every policy. */
import { rememberWeakly } from "../../base/remember";
import { quotedLines } from "../../transcript/arguments";
import { isCall, textOf, type Part } from "../../transcript/parts";
import type { Message } from "../../transcript/transcript";
import { exactly } from "../finder";
import { searchFor } from "./line-search";
import { eachValue, valuesOf } from "./values";

/** Something that a reply uses, with the messages that hold it: the first `count` of `holders` came earlier. */
export interface Need {
  readonly kind: "value" | "line";
  readonly text: string;
  readonly holders: readonly number[];
  readonly count: number;
}

interface Needs {
  /** For each call that quotes anything, its lines. */
  readonly quotes: readonly (readonly Need[])[];
  readonly values: readonly Need[];
}

export const isIn = (part: Part, { kind, text }: Need) =>
  kind === "value" ? valuesOf(part).has(text) : exactly(text).inPart(part);

/** Going through a large transcript takes seconds, so a caller may take these steps ahead, a few at a time. */
export const needsIndexOf = rememberWeakly((messages: readonly Message[]) => {
  const needs = new Map<Message | undefined, Needs>();
  return { needs, steps: findNeeds(messages, needs) };
});

export function needsByReply(
  messages: readonly Message[],
): ReadonlyMap<Message | undefined, Needs> {
  const { needs, steps } = needsIndexOf(messages);
  while (!steps.next().done);
  return needs;
}

/** Like `needsByReply`, but it leaves out the values, which take most of the time. */
export function quotesByReply(messages: readonly Message[]): ReturnType<typeof needsByReply> {
  const needs = new Map<Message | undefined, Needs>();
  Array.from(findNeeds(messages, needs, () => {}));
  return needs;
}

function* findNeeds(
  messages: readonly Message[],
  needs: Map<Message | undefined, Needs>,
  findValues = eachValue,
): Generator<void> {
  // Results hold far more than replies ever use, so only what they use is kept track of.
  const holders = { value: new Map<string, number[]>(), line: new Map<string, number[]>() };
  const uses = new Map<Message, { quotes: (readonly string[])[]; values: Set<string> }>();
  for (const message of messages) {
    if (message.role !== "assistant") continue;
    const values = new Set<string>();
    for (const part of message.parts)
      if (part.kind !== "reasoning") findValues(part, (value) => values.add(value));
    const quotes = message.parts.filter(isCall).map(quotedLines);
    uses.set(message, { quotes, values });
    for (const value of values) holders.value.set(value, []);
    for (const line of quotes.flat()) holders.line.set(line, []);
    yield;
  }

  const needsOf = (kind: Need["kind"], texts: Iterable<string>) =>
    Array.from(texts, (text) => {
      const found = holders[kind].get(text) ?? [];
      return { kind, text, holders: found, count: found.length };
    }).filter(({ count }) => count > 0);
  const eachLine = searchFor([...holders.line.keys()]);
  for (const message of messages) {
    const used = uses.get(message);
    if (used)
      needs.set(message, {
        quotes: used.quotes.map((lines) => needsOf("line", lines)),
        values: needsOf("value", used.values),
      });
    const hold = (found: number[] | undefined) =>
      found?.at(-1) !== message.index && found?.push(message.index);
    for (const part of message.parts) {
      findValues(part, (value) => hold(holders.value.get(value)));
      eachLine(textOf(part), (line) => hold(holders.line.get(line)));
    }
    yield;
  }
}
