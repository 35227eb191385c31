/** Rule 2, short of the cap: what the `tools` section does to definitions, calls and results. */
import { asObject, type JsonObject } from "../base/json";
import { rememberWeakly } from "../base/remember";
import type { ToolsPolicy } from "../policy/tools-schema";
import { isCall, textPart, type Content, type Part } from "../transcript/parts";
import { SCHEMA_KEYS, type Message, type ToolDefinition } from "../transcript/transcript";
import { unbindArguments, unbindSchema } from "./bind";
import { outline } from "./outline";
import { Redactor } from "./redact";
import { allBindings, isSecret, ruleFor } from "./rules";
import { select } from "./select";

/** The part as it is to be sent: the very same object if no rule changes it. */
export type Shape = (part: Part) => Part;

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
  const redactor = new Redactor();
  const secrets = allBindings(rules).filter(([, binding]) => isSecret(binding));
  for (const [, { value }] of secrets) redactor.add(value);
  for (const { tool, args } of secrets.length > 0
    ? messages.flatMap(({ parts }) => parts.filter(isCall))
    : []) {
    const names = Object.entries(ruleFor(rules, tool).bind).flatMap(([name, binding]) =>
      isSecret(binding) ? [name] : [],
    );
    for (const [, value] of unbindArguments(args, names).removed) redactor.add(value);
  }

  const rewrite = (part: Content, change: (text: string) => string) => {
    const text = part.kind === "image" ? "" : redactor.text(change(part.text));
    return part.kind === "image" || text === part.text ? part : textPart(text);
  };

  return rememberWeakly((part: Part): Part => {
    if (part.kind === "reasoning") return part;
    if (part.kind === "call") {
      const args = redactor.text(
        unbindArguments(part.args, Object.keys(ruleFor(rules, part.tool).bind)).json,
      );
      return args === part.args ? part : { ...part, args, edited: true };
    }
    if (part.kind !== "result") return rewrite(part, (text) => text);

    const { select: paths, html } = part.isError
      ? ({} as ReturnType<typeof ruleFor>)
      : ruleFor(rules, part.tool);
    const content = part.content.map((each) =>
      rewrite(
        each,
        (text) => (paths && select(text, paths)?.json) ?? (html && outline(text)) ?? text,
      ),
    );
    return content.every((each, at) => each === part.content[at])
      ? part
      : { ...part, content, edited: true };
  });
}
