/** Counts as a provider does, by the constants in the table of models. */
import { asObject, dig, stringifyJson, tryParseJson } from "../base/json";
import type { Model } from "../models/catalogue";
import { isCall } from "../transcript/parts";
import { isLoaded, resultOf, type Dialect } from "../transcript/transcript";
import type { CountTokens } from "./counter";
import { fileTokens } from "./files";
import { imageTokens } from "./images";
import type { Meter, Preamble } from "./sizes";
import { spacedJson, toolAsJson, toolsAsTypeScript } from "./tool-text";

/** Where each API takes an output schema. */
const SCHEMA_PATHS = [
  ["response_format", "json_schema", "schema"],
  ["text", "format", "schema"],
  ["output_config", "format", "schema"],
  ["output_format", "schema"],
];

export function createMeter(model: Model, dialect: Dialect | undefined, count: CountTokens): Meter {
  const isOpenAiStyle = model.counting.toolStyle !== "json";
  const rules = {
    ...model.counting,
    ...(dialect === "responses" && isOpenAiStyle && model.responses),
  };

  const text = (text: string) =>
    Math.round(
      count(text) * rules.scale + (rules.lineBreak && rules.lineBreak * countLineBreaks(text)),
    );
  const sum = (texts: string[], each: number) =>
    texts.reduce((tokens, piece) => tokens + each + text(piece), 0);

  function toolTokens({ tools: offered, hasSystem, fields }: Preamble): number {
    const tools = offered.filter(isLoaded);
    if (tools.length === 0) return 0;
    const choice = dig(fields, "tool_choice", "type") ?? fields.tool_choice;
    const isForced =
      choice !== undefined && choice !== null && choice !== "auto" && choice !== "none";
    const texts = isOpenAiStyle
      ? [toolsAsTypeScript(tools, rules.toolStyle === "annotated")]
      : tools.map(toolAsJson);
    return (
      sum(texts, rules.tool) +
      rules.tools +
      (hasSystem ? rules.toolsWithSystem : 0) +
      (isForced ? rules.forcedTools : 0)
    );
  }

  const image: Meter["image"] = (image) => imageTokens(image, model.images);
  return {
    text,
    image,
    file: (file) => fileTokens(file, rules.page, image),

    arguments(json) {
      const values = rules.argument ? asObject(tryParseJson(json)) : undefined;
      if (!values) return text(json);
      const texts = Object.entries(values).flatMap(([key, value]) => [
        key,
        typeof value === "string" ? value : spacedJson(value),
      ]);
      return sum(texts, rules.argument / 2);
    },

    framing(message) {
      const { role, name, parts } = message;
      if (role === "tool")
        return rules.result + (rules.resultNamesTool ? text(resultOf(message)?.tool ?? "") : 0);
      const tools = parts.filter(isCall).map(({ tool }) => tool);
      return (
        rules.message +
        (role === "system" ? rules.system : 0) +
        (name && isOpenAiStyle ? text(name) + 1 : 0) +
        sum(tools, rules.call) +
        (tools.length > 1 ? rules.parallel + rules.extraCall * (tools.length - 1) : 0)
      );
    },

    request(preamble) {
      const schema = SCHEMA_PATHS.map((path) => dig(preamble.fields, ...path)).find(Boolean);
      return (
        rules.request +
        toolTokens(preamble) +
        (schema
          ? rules.outputSchema + text(isOpenAiStyle ? stringifyJson(schema) : spacedJson(schema))
          : 0) +
        (dig(preamble.fields, "thinking", "type") === "enabled" ? rules.thinking : 0)
      );
    },
  };
}

/** A run of line breaks counts once. */
function countLineBreaks(text: string): number {
  let runs = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) {
    if (text[at - 1] !== "\n") runs++;
  }
  return runs;
}
