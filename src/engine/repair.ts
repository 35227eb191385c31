/** Rule 6: what must be added for a provider to accept the view. */
import type { Sizes } from "../tokens/sizes";
import { textPart, type CallPart } from "../transcript/parts";
import { resultOf, type Utterance } from "../transcript/transcript";
import type { History } from "./history";
import { NEVER, type Arrival, type Repair, type Unit } from "./lifetimes";

export const REPAIR_TEXTS: Record<Exclude<Repair, "summary">, string> = {
  opening: "Begin.",
  continuation: "Continue.",
  "missing-result": "No result was recorded for this call.",
};

const OPENING: Utterance = { role: "user", parts: [textPart(REPAIR_TEXTS.opening)] };
const CONTINUATION: Utterance = { role: "user", parts: [textPart(REPAIR_TEXTS.continuation)] };
const NO_RESULT = [textPart(REPAIR_TEXTS["missing-result"])];

export interface Addition extends Arrival {
  /** The unit that it joins. Without one, it ends the view. */
  readonly unit?: Unit;
}

export function opening(sizes: Sizes): Arrival {
  return { message: OPENING, tokens: sizes.message(OPENING), source: undefined, repair: "opening" };
}

/** Whether the view starts with the assistant. */
export function needsOpening({ live, summary }: History): boolean {
  const [first] = live;
  return first?.role === "assistant" && first.order < (summary?.order ?? NEVER);
}

/** Stand-ins for results that never came, and a last word if the view would not end on input. */
export function planAdditions({ unsent, newest }: History, sizes: Sizes): Addition[] {
  const additions: Addition[] = [];
  for (const { message, unit } of unsent) {
    if (message.role !== "assistant" || unit.until !== NEVER) continue;
    for (const call of unansweredCalls(message, unit)) {
      const standIn: Utterance = {
        role: "tool",
        parts: [{ kind: "result", callId: call.id, call, tool: call.tool, content: NO_RESULT }],
      };
      const source = unit.entries.at(-1)?.source;
      additions.push({
        message: standIn,
        tokens: sizes.message(standIn),
        source,
        repair: "missing-result",
        unit,
      });
    }
  }

  const last = newest?.until === NEVER ? newest.entries.at(-1) : undefined;
  if (!last) {
    additions.push({ ...opening(sizes), source: unsent.at(-1)?.source });
  } else if (last.message.role === "assistant" && additions.at(-1)?.unit !== newest) {
    const tokens = sizes.message(CONTINUATION);
    additions.push({
      message: CONTINUATION,
      tokens,
      source: unsent.at(-1)?.source,
      repair: "continuation",
    });
  }
  return additions;
}

function unansweredCalls({ parts }: Utterance, { entries }: Unit): CallPart[] {
  return parts.filter(
    (part): part is CallPart =>
      part.kind === "call" && !entries.some(({ message }) => resultOf(message)?.call === part),
  );
}
