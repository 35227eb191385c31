/** What each tool costs an agent, before and after the policy's rules for tools. */
import { formatPath, type JsonPath } from "../../base/error";
import { asObject, stringifyJson, tryParseJson } from "../../base/json";
import { remember } from "../../base/remember";
import { plural } from "../../base/wording";
import { unwrapMcp } from "../../readers/shared/mcp-result";
import type { Replay } from "../../replay/replay";
import type { ToolsPolicy } from "../../policy/tools-schema";
import type { Sizes } from "../../tokens/sizes";
import { boundBy, unbindArguments, unbindSchema } from "../../tools/bind";
import { isDistinctive, namesCredential, REDACTED } from "../../tools/credentials";
import { isSecret, ruleFor } from "../../tools/rules";
import { select } from "../../tools/select";
import { escapesSelect, readAs, selectsWrapping } from "../../tools/shape";
import { textOf, textPart, type Part } from "../../transcript/parts";
import type { ToolDefinition } from "../../transcript/transcript";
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
  parameters: { name: string; isBound: boolean; constant?: unknown; varies: boolean }[];
  /** `keptBy` is the path in `select` that keeps the field, where there is a `select`. */
  fields: (Field & { keptBy?: string })[];
}

/** Whether one rule has any effect on this run, and what to say if not. */
interface Verdict {
  path: JsonPath;
  isMatched: boolean;
  message: string;
}

export interface ToolReport {
  /** Dearest first. */
  tools: ToolLine[];
  /** Arguments and results together, each counted once. */
  traffic: { before: number; after: number };
  suggestions: Suggestion[];
  verdicts: Verdict[];
  /** Rules that have no effect on this run. */
  unmatched: string[];
}

/** Compares a replay with the same under no rules for tools. */
export function toolReport(after: Replay): ToolReport {
  const before = after.under({ ...after.asked, tools: {} });
  const { estimates } = after.sizing;
  const { messages, agent, settings } = after;
  const uses = usesByTool(messages, agent.name);
  const conceal = after.outcomes.at(-1)?.call.shape?.conceal ?? ((value) => value);
  const [tokensBefore, tokensAfter] = [
    tokensByTool(before, uses, estimates),
    tokensByTool(after, uses, estimates),
  ];
  const definitions = before.outcomes.at(-1)?.call.tools ?? [];
  const tools = [...new Set([...uses.keys(), ...definitions.map(({ name }) => name)])].map(
    (name): ToolLine => {
      const use = uses.get(name) ?? { calls: [], results: [] };
      const rule = ruleFor(settings.tools, name);
      const { bind, select: paths } = rule;
      // Fields are quoted, so they are taken from copies that hold no secret.
      const results = use.results.map(({ message, part: whole }) => {
        const part = selectsWrapping(rule) ? whole : unwrapMcp(whole);
        return { message, part: { ...part, content: [textPart(conceal(textOf(part)))] } };
      });
      const shown = { ...use, results };
      const keptBy = remember(
        (path: string) =>
          new Set(
            fieldsOf(shown, messages, (text) => select(text, [path])?.json ?? "").map(
              (field) => field.path,
            ),
          ),
      );
      const constants = new Map(
        constantArguments(use).map(([key, value]) => {
          const isHidden =
            isSecret(bind[boundBy(Object.keys(bind), [key]) ?? ""] ?? { value }) ||
            (namesCredential(key) && isDistinctive(key, String(value)));
          return [key, isHidden ? REDACTED : conceal(value)];
        }),
      );
      const declared = asObject(
        definitions.find((tool) => tool.name === name)?.parameters?.properties,
      );
      const given = use.calls.map(({ part }) => asObject(tryParseJson(part.args)));
      const names = new Set([declared, ...given].flatMap((keys) => Object.keys(keys ?? {})));
      const valuesOf = (key: string) =>
        new Set(
          given.flatMap((args) => (args?.[key] === undefined ? [] : [stringifyJson(args[key])])),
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
          varies: valuesOf(key).size > 1,
        })),
        fields: fieldsOf(shown, messages).map((field) => ({
          ...field,
          keptBy: paths?.find((path) => keptBy(path).has(field.path)),
        })),
      };
    },
  );
  const verdicts = judgeRules(settings.tools, tools, uses, definitions);
  tools.sort((a, b) => b.before.sent - a.before.sent);
  const traffic = (side: "before" | "after") =>
    tools.reduce((sum, tool) => sum + tool[side].arguments + tool[side].results, 0);
  return {
    tools,
    traffic: { before: traffic("before"), after: traffic("after") },
    suggestions: suggestRules(tools, uses, settings.tools),
    verdicts,
    unmatched: verdicts.filter(({ isMatched }) => !isMatched).map(({ message }) => message),
  };
}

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

function judgeRules(
  { bind = {}, each = {} }: ToolsPolicy,
  tools: readonly ToolLine[],
  uses: ReadonlyMap<string, ToolUse>,
  definitions: readonly ToolDefinition[],
): Verdict[] {
  const verdict = (path: JsonPath, isMatched: boolean, fault: string): Verdict => ({
    path: ["tools", ...path],
    isMatched,
    message: `${formatPath(["tools", ...path.slice(0, -1)])}: ${fault}`,
  });
  const has = (name: string, bound: string) =>
    definitions.some(
      (tool) => tool.name === name && unbindSchema(tool.parameters ?? {}, [bound]).slots.length > 0,
    ) ||
    (uses
      .get(name)
      ?.calls.some(({ part }) => unbindArguments(part.args, [bound]).removed.length > 0) ??
      false);
  return [
    ...Object.keys(bind).map((bound) =>
      verdict(
        ["bind", bound],
        tools.some(({ name }) => has(name, bound)),
        `no tool has a parameter ${stringifyJson(bound)}`,
      ),
    ),
    ...Object.entries(each).flatMap(([name, rule]) => {
      const exists = verdict(
        ["each", name],
        tools.some((line) => line.name === name),
        `there is no tool ${stringifyJson(name)}`,
      );
      if (!exists.isMatched) return [exists];
      const results = (uses.get(name)?.results ?? []).map(({ part }) => readAs(part, rule));
      const texts = results.flatMap((part) => (part.isError ? [] : part.content.map(textOf)));
      const unread = results.filter(
        (part) => !part.isError && escapesSelect(part, { each }),
      ).length;
      return [
        exists,
        ...(unread > 0
          ? [
              verdict(
                ["each", name, "select"],
                false,
                `select cannot read ${plural(unread, "result")}, sent whole for not being JSON`,
              ),
            ]
          : []),
        ...Object.keys(rule.bind ?? {}).map((bound) =>
          verdict(
            ["each", name, "bind", bound],
            has(name, bound),
            `it has no parameter ${stringifyJson(bound)}`,
          ),
        ),
        ...(texts.length > 0 ? (rule.select ?? []) : []).map((path, at) =>
          verdict(
            ["each", name, "select", at],
            texts.some((text) => select(text, [path])?.matched.length),
            `${path} never matches`,
          ),
        ),
      ];
    }),
  ];
}
