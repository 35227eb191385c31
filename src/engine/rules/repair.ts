/** What must be added for a provider to accept the view. What a caller handed over is the caller's to judge. */
import type { Sizes } from "../../tokens/sizes";
import { isBlank, isCall, textPart, type CallPart } from "../../transcript/parts";
import { isAppended, resultOf, type Message, type Utterance } from "../../transcript/transcript";
import { blueprintOf, resultAsText } from "../admit";
import type { Plan, Rule } from "../plan";
import { NEVER, type Unit } from "../steps";
import type { OpenEntry } from "../units";

export const REPAIRS = {
  opening: { text: "Begin.", reason: "Added because a view must start with a user message." },
  continuation: {
    text: "Continue.",
    reason: "Added because a view must not end on the assistant.",
  },
  "missing-result": {
    text: "No result was recorded for this call.",
    reason: "Added because every call needs a result.",
  },
};

const OPENING: Utterance = { role: "user", parts: [textPart(REPAIRS.opening.text)] };
const CONTINUATION: Utterance = { role: "user", parts: [textPart(REPAIRS.continuation.text)] };
const NO_RESULT = [textPart(REPAIRS["missing-result"].text)];

export const openingOf = (sizes: Sizes, after?: Message) =>
  blueprintOf(OPENING, sizes, after, "opening");

/** Adds stand-ins for results that never came, and a last word if the view would not end on input. */
export const repair: Rule = (_, history, sizes) => ({
  plan(plan) {
    const { unsent, newest } = history;
    for (const entry of unsent) {
      // Only results join a unit that has calls, one for each.
      const { blueprint, unit } = entry;
      if (blueprint.callCount >= unit.entries.length && unit.until === NEVER && !blueprint.isGiven)
        addStandIns(plan, entry, sizes);
    }
    const last = newest?.until === NEVER ? newest.entries[newest.entries.length - 1] : undefined;
    const isOurs = !last?.blueprint.isGiven || history.beforeWithheld === newest;
    if (!last && !history.system.some(isOfWholeRequest))
      plan.add(openingOf(sizes, unsent.at(-1)?.source));
    else if (last?.role === "assistant" && isOurs && plan.additions.at(-1)?.unit !== newest)
      plan.add(blueprintOf(CONTINUATION, sizes, unsent.at(-1)?.source, "continuation"));
  },
});

const isOfWholeRequest = ({ entries }: Unit) =>
  entries.some(({ message }) => message.items && !isAppended(message));

function addStandIns(plan: Plan, { message, unit }: OpenEntry, sizes: Sizes): void {
  const answered = new Set(unit.entries.map(({ message }) => resultOf(message)?.call));
  for (const call of message.parts.filter(isCall)) {
    if (answered.has(call)) continue;
    plan.add(
      blueprintOf(standInFor(call), sizes, unit.entries.at(-1)?.source, "missing-result"),
      unit,
    );
  }
}

const standInFor = (call: CallPart): Utterance => ({
  role: "tool",
  parts: [{ kind: "result", callId: call.id, call, tool: call.tool, content: NO_RESULT }],
});

/** The same repairs for a view of a caller's own items, once it is to go to another provider. */
export function repairedForOthers(view: readonly Utterance[]): Utterance[] {
  const results = new Map<string | undefined, Utterance>();
  for (const message of view)
    if (message.role === "tool") results.set(resultOf(message)?.call?.uniqueId, message);
  const placed = new Set<Utterance>();
  const messages = view.flatMap((message) => {
    if (message.parts.every(isBlank) || placed.has(message)) return [];
    if (message.role === "tool") return resultOf(message) ? [resultAsText(message)] : [];
    const answers = message.parts
      .filter(isCall)
      .map((call) => results.get(call.uniqueId) ?? standInFor(call));
    for (const answer of answers) placed.add(answer);
    return [message, ...answers];
  });

  const isTalk = ({ role }: Utterance) => role !== "system";
  const first = messages.findIndex(isTalk);
  if (first < 0) return [...messages, OPENING];
  if (messages[first]?.role === "assistant") messages.splice(first, 0, OPENING);
  return messages.findLast(isTalk)?.role === "assistant" ? [...messages, CONTINUATION] : messages;
}
