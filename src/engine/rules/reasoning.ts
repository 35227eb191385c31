/** Which of its earlier reasoning a model is sent. */
import type { Sizes } from "../../tokens/sizes";
import { isAppended } from "../../transcript/transcript";
import type { Plan, Rule } from "../plan";
import { NEVER, type ChangeKind, type Entry } from "../steps";

const DROPPED = { verb: "lost its reasoning", apply: () => undefined };

const EXPIRED: ChangeKind = {
  ...DROPPED,
  name: "reasoning",
  fate: "reduced",
  loss: "the model stopped keeping that reasoning",
  explain: (cycle) => `Reasoning left out from cycle ${cycle}, because the model does not keep it.`,
};

/** Whether to send it all the same is the caller's choice, and some servers insist on it. */
const IGNORED: ChangeKind = {
  ...EXPIRED,
  apply: (part) => part,
  explain: (cycle) => `Reasoning not counted from cycle ${cycle}, because the model ignores it.`,
};

const INVALIDATED: ChangeKind = {
  ...DROPPED,
  name: "invalidated",
  fate: "invalidated",
  loss: "that reasoning was invalidated",
  explain: (cycle) =>
    `Reasoning left out from cycle ${cycle}, because an edit before it invalidated it.`,
};

/** Some models keep only the reasoning of the current turn, and none keeps another model's. */
export const dropExpiredReasoning: Rule = (settings, history, sizes) => {
  const reasoned: Entry[] = [];
  let oldest = 0;
  return {
    track: (entry) => void (entry.blueprint.hasReasoning && reasoned.push(entry)),
    plan(plan) {
      const { reasoning } = plan.call;
      if (oldest === reasoned.length || reasoning === "all" || reasoning === "bound") return;
      const endsTurn = reasoning === "none" || plan.additions.some(({ unit }) => !unit);
      const turnStart = endsTurn
        ? NEVER
        : (history.unsent.findLast(({ role }) => role === "user")?.unit.order ?? -1);
      for (let entry; (entry = reasoned[oldest]) && !stillReasons(entry);) oldest++;
      for (let at = oldest, entry; (entry = reasoned[at]) && entry.unit.order <= turnStart; at++) {
        const { message } = entry;
        const isOurSwap = reasoning === "none" && (isAppended(message) || settings.model);
        drop(plan, entry, message.items && !isOurSwap ? IGNORED : EXPIRED, sizes);
      }
    },
  };
};

/** Other models bind reasoning to all that came before it, so it goes if any of that is edited. */
export const dropInvalidatedReasoning: Rule = (_, history, sizes) => {
  const reasoned: Entry[] = [];
  return {
    track: (entry) => void (entry.blueprint.hasReasoning && reasoned.push(entry)),
    plan(plan) {
      if (plan.call.reasoning !== "bound") return;
      const editedAt = Math.min(history.editedAt, plan.editedAt);
      const after = reasoned.splice(
        reasoned.findLastIndex(({ unit }) => unit.order <= editedAt) + 1,
      );
      if (after.length === 0) return;
      const removed = new Set<unknown>(plan.removal?.units);
      for (const entry of after.filter(stillReasons)) {
        reasoned.push(entry);
        if (!removed.has(entry.unit)) drop(plan, entry, INVALIDATED, sizes);
      }
    },
  };
};

const stillReasons = ({ unit, changes }: Entry) =>
  unit.until === NEVER && !changes.some(({ part }) => part.kind === "reasoning");

function drop(plan: Plan, entry: Entry, kind: ChangeKind, sizes: Sizes): void {
  if (!stillReasons(entry)) return;
  for (const part of entry.message.parts)
    if (part.kind === "reasoning") plan.change(entry, part, kind, sizes.part(part));
}
