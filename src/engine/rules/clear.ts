/**
 * Context editing, as Anthropic's API and LangChain do it: once the view passes a trigger, every
 * result but the newest few is cleared, and stays so. Like them, it spares no result for being short.
 */
import { groupBy, sumOf } from "../../base/collections";
import { stringifyJson, tryParseJson } from "../../base/json";
import { rememberWeakly } from "../../base/remember";
import { formatCount } from "../../base/wording";
import type { ClearSettings } from "../../policy/clear-schema";
import { isManaged } from "../../policy/strategies";
import { textPart, type Part } from "../../transcript/parts";
import { resultOf } from "../../transcript/transcript";
import type { OpenHistory } from "../history";
import type { Plan, Rule } from "../plan";
import { NEVER, type Change, type ChangeKind, type Entry } from "../steps";
import type { OpenEntry } from "../units";
import { messageAt, tokensLeft } from "../view";
import { EMPTY_CALL, emptiableCallOf, emptiedBy, replacingBy } from "./placeholder";
import { drop, stillReasons } from "./reasoning";

const CHARACTERS_PER_TOKEN = 4;

export const clear: Rule = (settings, history, sizes) => {
  const own = isManaged(settings) ? settings.clear : settings.providerEdits?.clear;
  if (!own) return undefined;
  const cause = isManaged(settings) ? "clear" : "the request's own context_management";
  const [cleared, emptied] = kindsOf(own, cause);
  const gauge = createGauge(own, history, (entry) =>
    own.unit === "uses"
      ? Number(isUse(entry))
      : messageAt(entry, history.step, sizes).parts.reduce(
          (sum, part, at, parts) => sum + charactersIn(part) + Number(opensCalls(parts, at)),
          0,
        ),
  );
  /** Every result so far, and those that are yet to be cleared. */
  const uses: OpenEntry[] = [];
  let waiting: OpenEntry[] = [];
  /** The results before this place in `waiting` have been cleared, have left or are protected. */
  let first = 0;

  const isWaiting = ({ unit, category }: Entry) => unit.until === NEVER && category !== "trimmed";

  /** As in LangChain, a result that is never cleared still takes a place among those kept. */
  const newest = () => {
    const kept = new Set<Entry>();
    for (let at = uses.length - 1, entry; kept.size < own.keep && (entry = uses[at]); at--)
      if (entry.unit.until === NEVER) kept.add(entry);
    return kept;
  };

  const changesFor = (entry: OpenEntry, planned: ReadonlyMap<Part, Change[]>) => {
    const result = resultOf(entry.message);
    const isTrimmed = ({ kind }: Change) => kind.fate === "trimmed";
    if (!result || result.isFixed || entry.protections > 0 || planned.get(result)?.some(isTrimmed))
      return [];
    const change = (entry: Entry, part: Part, kind: ChangeKind, toTokens: number) => {
      const earlier = [...entry.changes, ...(planned.get(part) ?? [])];
      return { entry, part, kind, saving: tokensLeft(part, earlier, sizes) - toTokens };
    };
    const changes = [change(entry, result, cleared, sizes.text(own.placeholder))];
    const { tool = "" } = result;
    const empties = Array.isArray(own.arguments) ? own.arguments.includes(tool) : own.arguments;
    const asked = empties && emptiableCallOf(entry);
    if (asked) changes.push(change(asked.reply, asked.call, emptied, sizes.part(EMPTY_CALL)));
    return changes;
  };

  return {
    track(entry) {
      gauge.add(entry);
      if (!isUse(entry)) return;
      uses.push(entry);
      if (!own.except.includes(resultOf(entry.message)?.tool ?? "")) waiting.push(entry);
    },

    plan(plan) {
      if (!gauge.isTriggered(plan)) return;
      const kept = newest();
      const planned = groupBy(plan.changes, ({ part }) => part);
      [waiting, first] = [waiting.filter(isWaiting), 0];
      const changes = waiting.flatMap((entry) =>
        kept.has(entry) ? [] : changesFor(entry, planned),
      );
      const saving = sumOf(changes, ({ saving }) => saving);
      if (own.atLeast > 0 && saving < own.atLeast) return;
      for (const { entry, part, kind, saving } of changes) plan.change(entry, part, kind, saving);
    },

    next() {
      for (let entry; (entry = waiting[first]); first++)
        if (isWaiting(entry) && entry.protections === 0) return entry;
      return undefined;
    },
  };
};

/** Anthropic's other edit leaves reasoning only in the newest turns that have any. */
export const clearReasoning: Rule = ({ providerEdits }, _, sizes) => {
  const keep = providerEdits?.reasoningTurns;
  if (typeof keep !== "number") return undefined;
  let reasoned: OpenEntry[] = [];
  return {
    track: (entry) => void (entry.blueprint.hasReasoning && reasoned.push(entry)),
    plan(plan) {
      // Reasoning from another model is all dropped anyway.
      if (plan.call.reasoning === "none") return;
      reasoned = reasoned.filter(stillReasons);
      const turns = [...new Set(reasoned.map(({ unit }) => unit.question))];
      const old = new Set(turns.slice(0, Math.max(turns.length - keep, 0)));
      for (const entry of reasoned.filter(({ unit }) => old.has(unit.question)))
        drop(plan, entry, REASONING, sizes);
    },
  };
};

const REASONING: ChangeKind = {
  name: "reasoning",
  fate: "reduced",
  verb: "lost its reasoning",
  loss: "the provider cleared that reasoning",
  explain: (cycle) =>
    `Reasoning left out from cycle ${cycle} by the request's own context_management.`,
  apply: () => undefined,
};

/** Neither mechanism knows a result that is stored as a user's text. */
const isUse = ({ role, repair }: Entry) => role === "tool" && !repair;

/** Says whether the view has passed the trigger. `weigh` gives an entry's uses or characters. */
function createGauge(
  { trigger, unit }: ClearSettings,
  history: Readonly<OpenHistory>,
  weigh: (entry: Entry) => number,
) {
  if (unit === "tokens") return { add() {}, isTriggered: (plan: Plan) => plan.tokens > trigger };
  // LangChain rounds up, and acts on reaching the trigger.
  const limit = unit === "uses" ? trigger : (trigger - 1) * CHARACTERS_PER_TOKEN;
  /** What has left the view is not taken off, so the view is weighed only once this passes the limit. */
  let atMost = 0;
  return {
    add: (entry: Entry) => void (atMost += weigh(entry)),
    isTriggered() {
      if (atMost <= limit) return false;
      let weight = 0;
      for (let unit = history.first; unit && weight <= limit; unit = unit.after)
        for (const entry of unit.entries) weight += weigh(entry);
      atMost = weight > limit ? Infinity : weight;
      return weight > limit;
    },
  };
}

/** What LangChain counts: text, the ids of results, and a message's calls as a list in JSON. */
const charactersIn: (part: Part) => number = rememberWeakly((part: Part) => {
  if (part.kind === "text") return part.text.length;
  if (part.kind === "result")
    return part.content.reduce((sum, each) => sum + charactersIn(each), part.callId?.length ?? 0);
  if (part.kind !== "call") return 0;
  const call = { id: part.id, name: part.tool, args: tryParseJson(part.args), type: "tool_call" };
  // A comma or a bracket follows each.
  return stringifyJson(call).length + 1;
});

const opensCalls = (parts: readonly Part[], at: number) =>
  parts[at]?.kind === "call" && parts.findIndex(({ kind }) => kind === "call") === at;

function kindsOf({ trigger, unit, keep, placeholder }: ClearSettings, cause: string) {
  const size = `${formatCount(trigger)} ${unit === "uses" ? "tool uses" : unit.replace("-", " ")}`;
  const cleared: ChangeKind = {
    name: "clear",
    fate: "trimmed",
    verb: "was cleared",
    loss: "it was cleared",
    explain: (cycle) =>
      `Cleared from cycle ${cycle} by ${cause}, which keeps the newest ${keep} past ${size}.`,
    apply: replacingBy(textPart(placeholder)),
  };
  return [cleared, emptiedBy(cause)] as const;
}
