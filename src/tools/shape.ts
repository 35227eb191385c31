/** Rule 2, except for the cap: what the `tools` section does to definitions, calls and results. */
import { asObject, type JsonObject } from "../base/json";
import { rememberWeakly } from "../base/remember";
import type { ToolRule, ToolsPolicy } from "../policy/tools-schema";
import { unwrapMcp } from "../readers/shared/mcp-result";
import {
  isCall,
  textOf,
  textPart,
  type Content,
  type Part,
  type ResultPart,
} from "../transcript/parts";
import { SCHEMA_KEYS, type Message, type ToolDefinition } from "../transcript/transcript";
import { unbindArguments, unbindSchema } from "./bind";
import { outline } from "./outline";
import { Redactor } from "./redact";
import { allBindings, isSecret, ruleFor } from "./rules";
import { select } from "./select";

export interface Shape {
  /** The part as it is to be sent: the very same object if no rule changes it. */
  (part: Part): Part;
  /** Removes secrets from anything else that is shown or sent, such as definitions and reports. */
  readonly conceal: <T>(value: T) => T;
}

/** The definitions that the model is shown. */
export function shapeDefinitions(
  tools: readonly ToolDefinition[],
  rules: ToolsPolicy,
): ToolDefinition[] {
  return tools.flatMap((tool) => {
    const { hide, bind } = ruleFor(rules, tool.name);
    const unbind = (schema: JsonObject) => unbindSchema(schema, Object.keys(bind)).schema;
    if (hide) return [];
    const parameters =
      tool.parameters && Object.keys(bind).length > 0 ? unbind(tool.parameters) : tool.parameters;
    return parameters === tool.parameters
      ? [tool]
      : [{ ...tool, parameters, raw: withSchema(tool.raw, unbind) }];
  });
}

function withSchema(raw: JsonObject, change: (schema: JsonObject) => JsonObject): JsonObject {
  const inner = asObject(raw.function);
  if (inner) return { ...raw, function: withSchema(inner, change) };
  const key = SCHEMA_KEYS.find((each) => asObject(raw[each]));
  return key ? { ...raw, [key]: change(asObject(raw[key]) ?? {}) } : raw;
}

/** `messages` are searched for the values that secret parameters had, since a preview never reads the environment. */
export function createShape(rules: ToolsPolicy, messages: readonly Message[]): Shape {
  const redactor = secretsIn(rules, messages);

  const rewrite = (part: Content, change = (text: string) => text) => {
    if (part.kind === "image") return part;
    const text = redactor.text(change(part.text));
    return text === part.text ? part : textPart(text);
  };

  function shapeResult(recorded: ResultPart): ResultPart {
    const rule = ruleFor(rules, recorded.tool);
    const part = readAs(recorded, rule);
    const { select: paths, html }: ToolRule = part.isError ? {} : rule;
    const reduce = (text: string) =>
      (paths && select(text, paths)?.json) ?? (html && outline(text)) ?? text;
    const content = part.content.map((each) => rewrite(each, reduce));
    return content.every((each, at) => each === part.content[at])
      ? part
      : { ...part, content, edited: true };
  }

  const shape = rememberWeakly((part: Part): Part => {
    if (part.kind === "result") return shapeResult(part);
    if (part.kind === "reasoning") {
      // Reasoning may be signed, so it cannot be altered. Without its block, it is not sent.
      const text = redactor.text(part.text);
      return text === part.text ? part : { kind: "reasoning", text, edited: true };
    }
    if (part.kind !== "call") return rewrite(part);
    const names = Object.keys(ruleFor(rules, part.tool).bind);
    const args = redactor.text(unbindArguments(part.args, names).json);
    return args === part.args ? part : { ...part, args, edited: true };
  });
  return Object.assign(shape, { conceal: <T>(value: T) => redactor.credentials(value) });
}

function secretsIn(rules: ToolsPolicy, messages: readonly Message[]): Redactor {
  const redactor = new Redactor();
  const secrets = allBindings(rules).filter(([, binding]) => isSecret(binding));
  for (const [name, { value, secret }] of secrets) redactor.add(name, value, secret);
  const calls = secrets.length > 0 ? messages.flatMap(({ parts }) => parts.filter(isCall)) : [];
  for (const { tool, args } of calls) {
    const { bind } = ruleFor(rules, tool);
    const names = Object.keys(bind).filter((name) => isSecret(bind[name] ?? {}));
    for (const [name, value] of unbindArguments(args, names).removed)
      redactor.add(name, value, bind[name]?.secret);
  }
  return redactor;
}

/** Whether its paths were written for an MCP result's wrapping, and not for what that holds. */
export const selectsWrapping = ({ select = [] }: ToolRule) =>
  select.some((path) => /^\$(?:\.|\[["'])(?:content|structuredContent)\b/.test(path));

/** The result as this rule reads it. */
export const readAs = (result: ResultPart, rule: ToolRule): ResultPart =>
  (rule.select ?? rule.html) && !selectsWrapping(rule) ? unwrapMcp(result) : result;

/** Why some of a result is sent whole in spite of its `select`, if any is. */
export function escapesSelect(
  result: ResultPart,
  rules: ToolsPolicy,
): "it is an error" | "it is not JSON" | undefined {
  const rule = ruleFor(rules, result.tool);
  if (!rule.select) return undefined;
  const { content, isError } = readAs(result, rule);
  for (const text of content.map(textOf).filter((each) => each.trim())) {
    const selection = select(text, rule.select);
    if (isError || selection?.hasFailure) return "it is an error";
    if (!selection && !(rule.html && outline(text))) return "it is not JSON";
  }
  return undefined;
}
