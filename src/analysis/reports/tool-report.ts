/** What each tool costs an agent, before and after the policy's rules for tools. */
import { addTo, sumOf } from "../../base/collections";
import type { Cost } from "../../base/cost";
import { asObject, stringifyJson, tryParseJson } from "../../base/json";
import { remember } from "../../base/remember";
import { unwrapMcp } from "../../readers/shared/mcp-result";
import type { Replay } from "../../replay/replay";
import type { Sizes } from "../../tokens/sizes";
import { boundBy } from "../../tools/bind";
import { isDistinctive, namesCredential, REDACTED } from "../../tools/credentials";
import { isSecret, ruleFor } from "../../tools/rules";
import { select } from "../../tools/select";
import { selectsWrapping } from "../../tools/shape";
import { textOf, textPart, type Part } from "../../transcript/parts";
import type { ToolDefinition } from "../../transcript/transcript";
import { inputCostsOf, type InputCosts } from "../contents/costs";
import { definitionSizesBy } from "../spending/pieces";
import { judgeToolRules } from "./tool-rule-matches";
import { suggestRules, type Suggestion } from "./tool-suggestions";
import {
  constantArguments,
  fieldsOf,
  toolNamesIn,
  usesByTool,
  type ResultField,
  type ToolUse,
} from "./tool-use";

/** The first three count each part once. `sent` counts it at every call that holds it. */
export interface ToolTokens {
  definition: number;
  arguments: number;
  results: number;
  sent: number;
}

/** `cost` is what sending all that cost as input, with the cache. */
type ToolFigures = ToolTokens & { cost: Cost };

export interface ToolLine {
  name: string;
  calls: number;
  before: ToolFigures;
  after: ToolFigures;
  /** `constant` is the value that every call had, if they all had one. */
  parameters: { name: string; isBound: boolean; constant?: unknown; varies: boolean }[];
  /** `keptBy` is the path in `select` that keeps the field, where there is a `select`. */
  fields: (ResultField & { keptBy?: string })[];
}

export interface ToolReport {
  /** Dearest first. */
  tools: ToolLine[];
  /** Arguments and results together, each counted once. */
  traffic: { before: number; after: number };
  /** Whether the costs are simulated, or follow the usage in the log. */
  isSimulated: boolean;
  suggestions: Suggestion[];
  /** Rules that have no effect on this run. */
  unmatched: string[];
}

/** Compares a replay with the same under no rules for tools. */
export function toolReport(after: Replay): ToolReport {
  const hasRules = Object.keys(after.asked.tools).length > 0;
  const before = hasRules ? after.under({ ...after.asked, tools: {} }) : after;
  const { messages, agent, settings } = after;
  const uses = usesByTool(messages, agent.name);
  const conceal = after.outcomes.at(-1)?.call.shape?.conceal ?? ((value) => value);
  const costs = inputCostsOf(after);
  const figuresAfter = figuresByTool(after, costs, uses);
  const figuresBefore = hasRules ? figuresByTool(before, inputCostsOf(before), uses) : figuresAfter;
  const definitions = before.outcomes.at(-1)?.call.tools ?? [];
  const tools = toolNamesIn(uses, definitions).map((name): ToolLine => {
    const use = uses.get(name) ?? { calls: [], results: [] };
    const rule = ruleFor(settings.tools, name);
    const { bind, select: paths } = rule;
    // Fields are quoted, so they are taken from copies that hold no secret.
    const results = use.results.map(({ message, part: whole }) => {
      const part = selectsWrapping(rule) ? whole : unwrapMcp(whole);
      return { message, part: { ...part, content: [textPart(conceal(textOf(part)))] } };
    });
    const keptBy = remember((path: string) => {
      const kept = fieldsOf(results, messages, (text) => select(text, [path])?.json ?? "");
      return new Set(kept.map((field) => field.path));
    });
    const given = use.calls.map(({ part }) => asObject(tryParseJson(part.args)));
    const constants = new Map(
      constantArguments(given).map(([key, value]) => {
        const isHidden =
          isSecret(bind[boundBy(Object.keys(bind), [key]) ?? ""] ?? { value }) ||
          (namesCredential(key) && isDistinctive(key, String(value)));
        return [key, isHidden ? REDACTED : conceal(value)];
      }),
    );
    const declared = asObject(
      definitions.find((tool) => tool.name === name)?.parameters?.properties,
    );
    const names = new Set([declared, ...given].flatMap((keys) => Object.keys(keys ?? {})));
    const valuesOf = (key: string) =>
      new Set(
        given.flatMap((args) => (args?.[key] === undefined ? [] : [stringifyJson(args[key])])),
      );
    return {
      name,
      calls: Math.max(use.calls.length, use.results.length),
      before: figuresBefore(name),
      after: figuresAfter(name),
      parameters: [...names].map((key) => ({
        name: key,
        isBound: boundBy(Object.keys(bind), [key]) !== undefined,
        constant: constants.get(key),
        varies: valuesOf(key).size > 1,
      })),
      fields: fieldsOf(results, messages).map((field) => ({
        ...field,
        keptBy: paths?.find((path) => keptBy(path).has(field.path)),
      })),
    };
  });
  tools.sort(
    (a, b) => (b.before.cost ?? 0) - (a.before.cost ?? 0) || b.before.sent - a.before.sent,
  );
  const traffic = (side: "before" | "after") =>
    sumOf(tools, (tool) => tool[side].arguments + tool[side].results);
  return {
    tools,
    traffic: { before: traffic("before"), after: traffic("after") },
    isSimulated: costs.isSimulated,
    suggestions: suggestRules(tools, uses, settings.tools),
    unmatched: [...judgeToolRules(after)]
      .filter(({ isMatched }) => !isMatched)
      .map(({ message }) => message),
  };
}

/** What the definitions add to a request. */
export function definitionTokens(tools: readonly ToolDefinition[], sizes: Sizes): number {
  const request = (tools: readonly ToolDefinition[]) =>
    sizes.request({ tools, fields: {}, hasSystem: false });
  return request(tools) - request([]);
}

function figuresByTool(
  { history, outcomes, sizes, sizing }: Replay,
  { carriages }: InputCosts,
  uses: ReadonlyMap<string, ToolUse>,
) {
  const costs = new Map<string | undefined, number>();
  for (const { piece, cost } of carriages ?? [])
    addTo(costs, piece.definition?.name ?? piece.tool, cost);
  const sent = new Map<string | undefined, number>();
  for (const { message, changes, unit, repair } of history.sent) {
    const until = Math.min(unit.until, outcomes.length);
    for (const part of repair ? [] : message.parts) {
      if (part.kind !== "call" && part.kind !== "result") continue;
      const saved = sumOf(changes, (change) =>
        change.part === part ? change.savedTokens * (until - change.step) : 0,
      );
      addTo(sent, part.tool, sizes.part(part) * (until - unit.from) - saved);
    }
  }
  const { tools = [], shape = (part: Part) => part } = outcomes.at(-1)?.call ?? {};
  const once = (items: readonly { part: Part }[] = []) =>
    sumOf(items, ({ part }) => sizes.part(shape(part)));
  return (name: string): ToolFigures => {
    const definitions = tools.filter((tool) => tool.name === name);
    const definition = sumOf(definitions, definitionSizesBy(sizing.estimates));
    const { calls, results } = uses.get(name) ?? {};
    return {
      definition,
      arguments: once(calls),
      results: once(results),
      sent: (sent.get(name) ?? 0) + definition * outcomes.length,
      cost: carriages ? (costs.get(name) ?? 0) : null,
    };
  };
}
