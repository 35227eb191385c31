/** Rule 6: what must be added for a provider to accept the view. */
import type { Sizes } from "../tokens/sizes";
import { textPart, type CallPart } from "../transcript/parts";
import { resultOf, type Message, type Utterance } from "../transcript/transcript";
import { arrivalOf, type Arrival } from "./arrival";
import type { History } from "./history";
import { NEVER, type Repair, type Unit } from "./lifetimes";

export const REPAIR_TEXTS: Record<Exclude<Repair, "summary">, string> = {
  opening: "Begin.",
  continuation: "Continue.",
  "missing-result": "No result was recorded for this call.",
};

const OPENING: Utterance = { role: "user", parts: [textPart(REPAIR_TEXTS.opening)] };
const CONTINUATION: Utterance = { role: "user", parts: [textPart(REPAIR_TEXTS.continuation)] };
const NO_RESULT = [textPart(REPAIR_TEXTS["missing-result"])];

export interface Addition {
  readonly arrival: Arrival;
  /** The unit that it joins. Without one, it ends the view. */
  readonly unit?: Unit;
}

export const opening = (sizes: Sizes, after?: Message) =>
  arrivalOf(OPENING, sizes, after, "opening");

/** Whether the view starts with the assistant. */
export function needsOpening({ first, summary }: History): boolean {
  return first?.role === "assistant" && first.order < (summary?.order ?? NEVER);
}

/** Stand-ins for results that never came, and a last word if the view would not end on input. */
export function planAdditions({ unsent, newest }: History, sizes: Sizes): Addition[] {
  const additions: Addition[] = [];
  for (const { arrival, unit } of unsent) {
    // Only results join a unit that has calls, one for each.
    if (arrival.callCount < unit.entries.length || unit.until !== NEVER) continue;
    for (const call of arrival.message.parts) {
      if (call.kind !== "call" || isAnswered(call, unit)) continue;
      const standIn: Utterance = {
        role: "tool",
        parts: [{ kind: "result", callId: call.id, call, tool: call.tool, content: NO_RESULT }],
      };
      additions.push({
        arrival: arrivalOf(standIn, sizes, unit.entries.at(-1)?.source, "missing-result"),
        unit,
      });
    }
  }

  const last = newest?.until === NEVER ? newest.entries.at(-1) : undefined;
  if (!last) additions.push({ arrival: opening(sizes, unsent.at(-1)?.source) });
  else if (last.arrival.role === "assistant" && additions.at(-1)?.unit !== newest)
    additions.push({
      arrival: arrivalOf(CONTINUATION, sizes, unsent.at(-1)?.source, "continuation"),
    });
  return additions;
}

function isAnswered(call: CallPart, { entries }: Unit): boolean {
  return entries.some(({ message }) => resultOf(message)?.call === call);
}
