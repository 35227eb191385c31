/** What each tool costs an agent, before and after the policy's rules for tools. */
import { asObject, stringifyJson, tryParseJson } from "../base/json";
import type { Replay } from "../engine/replay";
import type { ToolsPolicy } from "../policy/tools-schema";
import type { Sizes } from "../tokens/sizes";
import { boundBy, unbindArguments, unbindSchema } from "../tools/bind";
import { ruleFor } from "../tools/rules";
import { select } from "../tools/select";
import { textOf, type Part } from "../transcript/parts";
import type { ToolDefinition } from "../transcript/transcript";
import { suggestRules, type Suggestion } from "./tool-suggestions";
import { constantArguments, fieldsOf, usesByTool, type Field, type ToolUse } from "./tool-use";

/** Tokens, each part counted once; and `sent`, in which each counts at every call that holds it. */
export interface ToolTokens {
  definition: number;
  arguments: number;
  results: number;
  sent: number;
}

export interface ToolLine {
  name: string;
  calls: number;
  before: ToolTokens;
  after: ToolTokens;
  /** `constant` is the value that every call had, if they all had one. */
  parameters: { name: string; isBound: boolean; constant?: unknown }[];
  /** `keptBy` is the path in `select` that keeps the field, where there is a `select`. */
  fields: (Field & { keptBy?: string })[];
}

export interface ToolReport {
  /** Dearest first. */
  tools: ToolLine[];
  /** Arguments and results together, each counted once. */
  traffic: { before: number; after: number };
  suggestions: Suggestion[];
  /** Rules that have no effect on this run. */
  unmatched: string[];
}

/** `before` and `after` are one agent's replays without and with the rules. `estimates` sizes definitions. */
export function toolReport(before: Replay, after: Replay, estimates: Sizes): ToolReport {
  const { messages, agent, settings } = after;
  const uses = usesByTool(messages, agent.name);
  const [tokensBefore, tokensAfter] = [
    tokensByTool(before, uses, estimates),
    tokensByTool(after, uses, estimates),
  ];
  const definitions = before.outcomes.at(-1)?.call.tools ?? [];
  const tools = [...new Set([...uses.keys(), ...definitions.map(({ name }) => name)])].map(
    (name): ToolLine => {
      const use = uses.get(name) ?? { calls: [], results: [] };
      const { bind, select: paths } = ruleFor(settings.tools, name);
      const constants = new Map(constantArguments(use));
      const declared = asObject(
        definitions.find((tool) => tool.name === name)?.parameters?.properties,
      );
      const names = new Set(
        [declared, ...use.calls.map(({ part }) => asObject(tryParseJson(part.args)))].flatMap(
          (keys) => Object.keys(keys ?? {}),
        ),
      );
      return {
        name,
        calls: Math.max(use.calls.length, use.results.length),
        before: tokensBefore(name),
        after: tokensAfter(name),
        parameters: [...names].map((key) => ({
          name: key,
          isBound: boundBy(Object.keys(bind), [key]) !== undefined,
          constant: constants.get(key),
        })),
        fields: fieldsOf(use, messages).map((field) => ({
          ...field,
          keptBy: paths?.find((path) => covers(path, field.path)),
        })),
      };
    },
  );
  tools.sort((a, b) => b.before.sent - a.before.sent);
  const traffic = (side: "before" | "after") =>
    tools.reduce((sum, tool) => sum + tool[side].arguments + tool[side].results, 0);
  return {
    tools,
    traffic: { before: traffic("before"), after: traffic("after") },
    suggestions: suggestRules(tools, uses, settings.tools),
    unmatched: unmatchedRules(settings.tools, tools, uses, definitions),
  };
}

const covers = (path: string, field: string) =>
  field.startsWith(path) && /^(?:$|[.[])/.test(field.slice(path.length));

/** What the definitions add to a request. */
export function definitionTokens(tools: readonly ToolDefinition[], sizes: Sizes): number {
  const request = (tools: readonly ToolDefinition[]) =>
    sizes.request({ tools, fields: {}, hasSystem: false });
  return request(tools) - request([]);
}

function tokensByTool(
  { history, outcomes, sizes }: Replay,
  uses: ReadonlyMap<string, ToolUse>,
  estimates: Sizes,
) {
  const sent = new Map<string | undefined, number>();
  for (const { message, changes, unit, repair } of history.sent) {
    const until = Math.min(unit.until, outcomes.length);
    for (const part of repair ? [] : message.parts) {
      if (part.kind !== "call" && part.kind !== "result") continue;
      const saved = changes.reduce(
        (sum, change) =>
          sum + (change.part === part ? change.savedTokens * (until - change.step) : 0),
        0,
      );
      sent.set(
        part.tool,
        (sent.get(part.tool) ?? 0) + sizes.part(part) * (until - unit.from) - saved,
      );
    }
  }
  const { tools = [], shape = (part: Part) => part } = outcomes.at(-1)?.call ?? {};
  const once = (items: readonly { part: Part }[] = []) =>
    items.reduce((sum, { part }) => sum + sizes.part(shape(part)), 0);
  return (name: string): ToolTokens => {
    // A second copy adds the definition alone, without the prompt that comes with having tools at all.
    const own = tools.filter((tool) => tool.name === name);
    const definition =
      definitionTokens([...own, ...own], estimates) - definitionTokens(own, estimates);
    const { calls, results } = uses.get(name) ?? {};
    return {
      definition,
      arguments: once(calls),
      results: once(results),
      sent: (sent.get(name) ?? 0) + definition * outcomes.length,
    };
  };
}

function unmatchedRules(
  { bind = {}, each = {} }: ToolsPolicy,
  tools: readonly ToolLine[],
  uses: ReadonlyMap<string, ToolUse>,
  definitions: readonly ToolDefinition[],
): string[] {
  const has = ({ name, parameters }: ToolLine, bound: string) =>
    parameters.some((parameter) => boundBy([bound], [parameter.name])) ||
    definitions.some(
      (tool) => tool.name === name && unbindSchema(tool.parameters ?? {}, [bound]).slots.length > 0,
    ) ||
    (uses
      .get(name)
      ?.calls.some(({ part }) => unbindArguments(part.args, [bound]).removed.length > 0) ??
      false);
  const shared = Object.keys(bind).filter((name) => !tools.some((tool) => has(tool, name)));
  return [
    ...shared.map((name) => `tools.bind: no tool has a parameter ${stringifyJson(name)}`),
    ...Object.entries(each).flatMap(([name, rule]) => {
      const tool = tools.find((line) => line.name === name);
      if (!tool) return [`tools.each: there is no tool ${stringifyJson(name)}`];
      const paths = rule.select ?? [];
      const texts = (uses.get(name)?.results ?? []).flatMap(({ part }) =>
        part.isError ? [] : part.content.map(textOf),
      );
      const idle =
        texts.length > 0
          ? paths.filter((path) => !texts.some((text) => select(text, [path])?.matched.length))
          : [];
      return [
        ...Object.keys(rule.bind ?? {})
          .filter((bound) => !has(tool, bound))
          .map((bound) => `tools.each.${name}.bind: it has no parameter ${stringifyJson(bound)}`),
        ...idle.map((path) => `tools.each.${name}.select: ${path} never matches`),
      ];
    }),
  ];
}
