/** What must be added for a provider to accept the view. */
import type { Sizes } from "../../tokens/sizes";
import { isCall, textPart } from "../../transcript/parts";
import { resultOf, type Message, type Utterance } from "../../transcript/transcript";
import { blueprintOf } from "../admit";
import type { OpenEntry } from "../history";
import type { Plan, Rule } from "../plan";
import { NEVER } from "../steps";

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
      if (blueprint.callCount >= unit.entries.length && unit.until === NEVER)
        addStandIns(plan, entry, sizes);
    }
    const last = newest?.until === NEVER ? newest.entries[newest.entries.length - 1] : undefined;
    if (!last) plan.add(openingOf(sizes, unsent.at(-1)?.source));
    else if (last.role === "assistant" && plan.additions.at(-1)?.unit !== newest)
      plan.add(blueprintOf(CONTINUATION, sizes, unsent.at(-1)?.source, "continuation"));
  },
});

function addStandIns(plan: Plan, { message, unit }: OpenEntry, sizes: Sizes): void {
  const answered = new Set(unit.entries.map(({ message }) => resultOf(message)?.call));
  for (const call of message.parts.filter(isCall)) {
    if (answered.has(call)) continue;
    const standIn: Utterance = {
      role: "tool",
      parts: [{ kind: "result", callId: call.id, call, tool: call.tool, content: NO_RESULT }],
    };
    plan.add(blueprintOf(standIn, sizes, unit.entries.at(-1)?.source, "missing-result"), unit);
  }
}
