/** Tool definitions as a model is shown them, which is not the JSON that was sent. */
import { asArray, asObject, asString, dig, stringifyJson, type JsonObject } from "../base/json";
import type { ToolDefinition } from "../transcript/transcript";

/** JSON with a space after each comma and colon, as Anthropic writes it. */
export function spacedJson(value: unknown): string {
  return stringifyJson(value, 1).replace(/,\n */g, ", ").replace(/\n */g, "");
}

export function toolAsJson({ name, description = "", parameters }: ToolDefinition): string {
  return spacedJson({ description, name, parameters });
}

/** The schema keywords that newer OpenAI models are shown as comments. */
const ANNOTATIONS = [
  "minimum",
  "maximum",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
  "pattern",
  "format",
];

/** OpenAI's form: a TypeScript namespace with one type for each tool. */
export function toolsAsTypeScript(tools: readonly ToolDefinition[], annotated: boolean): string {
  const comment = (text: unknown) => {
    const words = asString(text);
    return words ? `// ${annotated ? words.replaceAll("\n", "\n// ") : words}\n` : "";
  };

  function declare({ name, description, parameters: root = {} }: ToolDefinition): string {
    // Each reference is spelled out once, so neither recursion nor reuse can blow the text up.
    const followed = new Set<string>();

    function typeOf(value: unknown): string {
      const schema = asObject(value) ?? {};
      const reference = asString(schema.$ref);
      if (reference && !followed.has(reference)) {
        followed.add(reference);
        return typeOf(dig(root, ...reference.split("/").slice(1)));
      }
      const choices =
        asArray(schema.enum)?.map((choice) => stringifyJson(choice)) ??
        asArray(schema.anyOf ?? schema.oneOf)?.map(typeOf) ??
        asArray(schema.type)?.map((type) => typeOf({ ...schema, type }));
      if (choices) return choices.join(" | ");
      if (schema.type === "array") return `${typeOf(schema.items)}[]`;
      if (hasFields(schema)) return `{\n${fieldsOf(schema)}}`;
      return schema.type === "integer" ? "number" : (asString(schema.type) ?? "any");
    }

    function fieldsOf({ properties, required }: JsonObject): string {
      const fields = Object.entries(asObject(properties) ?? {}).map(([key, value]) => {
        const field = asObject(value) ?? {};
        const limits = annotated ? ANNOTATIONS.filter((word) => word in field) : [];
        const notes = limits.map((word) => `${word}: ${stringifyJson(field[word])}`).join(", ");
        const fallback =
          field.default === undefined ? "" : ` // default: ${stringifyJson(field.default)}`;
        const optional = asArray(required)?.includes(key) ? "" : "?";
        return `${comment(field.description)}${comment(notes)}${key}${optional}: ${typeOf(field)},${fallback}\n`;
      });
      return fields.join("");
    }

    const input = hasFields(root) ? `_: ${comment(root.description)}${typeOf(root)}` : "";
    return `${comment(description)}type ${name} = (${input}) => any;\n\n`;
  }

  return `namespace functions {\n\n${tools.map(declare).join("")}} // namespace functions`;
}

function hasFields({ properties }: JsonObject): boolean {
  return Object.keys(asObject(properties) ?? {}).length > 0;
}
