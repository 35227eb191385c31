/** Which of its earlier reasoning a model is sent. */
import { stringifyJson } from "../../base/json";
import { rememberWeakly } from "../../base/remember";
import type { Sizes } from "../../tokens/sizes";
import { withoutMarks } from "../../transcript/marks";
import { isAppended, isLoaded, type ToolDefinition } from "../../transcript/transcript";
import type { OpenHistory } from "../history";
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
  isSentAnyway: true,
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

/** OpenAI drops it by itself, and would miss it from among the items of a reply. */
const DISCARDED: ChangeKind = { ...INVALIDATED, isSentAnyway: true };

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
      const editedAt = Math.min(history.editedAt, plan.editedAt, promptChangedAt(plan, history));
      const after = reasoned.splice(
        reasoned.findLastIndex(({ unit }) => unit.order <= editedAt) + 1,
      );
      if (after.length === 0) return;
      const removed = new Set<unknown>(plan.removal?.units);
      for (const entry of after.filter(stillReasons)) {
        reasoned.push(entry);
        const kind = entry.message.dialect === "responses" ? DISCARDED : INVALIDATED;
        if (!removed.has(entry.unit)) drop(plan, entry, kind, sizes);
      }
    },
  };
};

/** Where a live agent's prompt has changed beneath its replies. In a whole request, that is the caller's own doing. */
function promptChangedAt(
  { call, previous }: Plan,
  { newest, unsent }: Readonly<OpenHistory>,
): number {
  if (!newest?.entries.some(({ source }) => source && isAppended(source))) return NEVER;
  if (previous && loadedJson(previous.call.tools) !== loadedJson(call.tools)) return -1;
  const reply = unsent.find(({ source }) => source?.hadRetrieved);
  return reply ? reply.unit.order - 1 : NEVER;
}

const loadedJson = rememberWeakly((tools: readonly ToolDefinition[]) =>
  stringifyJson(tools.filter(isLoaded).map(({ raw }) => withoutMarks(raw))),
);

export const stillReasons = ({ unit, changes }: Entry) =>
  unit.until === NEVER && !changes.some(({ part }) => part.kind === "reasoning");

export function drop(plan: Plan, entry: Entry, kind: ChangeKind, sizes: Sizes): void {
  if (!stillReasons(entry)) return;
  for (const part of entry.message.parts)
    if (part.kind === "reasoning") plan.change(entry, part, kind, sizes.part(part));
}
