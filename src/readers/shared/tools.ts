/** Tool definitions, in the form of any provider. */
import { within, type Place } from "../../base/error";
import {
  asArray,
  asObject,
  asString,
  isObject,
  mapValues,
  omit,
  type JsonObject,
} from "../../base/json";
import {
  membersKeyOf,
  SCHEMA_KEYS,
  type Dialect,
  type ToolDefinition,
} from "../../transcript/transcript";
import { expectObject } from "./fields";

export function readTools(
  body: JsonObject,
  dialect: Dialect | undefined,
  place: Place,
): ToolDefinition[] {
  const key = body.tools === undefined ? "functions" : "tools";
  const tools = body[key];
  // The AI SDK keeps tools by name, and Gemini in groups.
  const named =
    isObject(tools) &&
    dialect !== "gemini" &&
    !membersKeyOf(tools) &&
    Object.entries(tools).map(([name, tool]) => ({ name, ...asObject(tool) }));
  return (named || asArray(tools) || (tools ? [tools] : [])).flatMap((tool, index) => {
    const read = (each: unknown) => readTool(each, dialect, within(place, key, index));
    const group = asObject(tool) ?? {};
    const membersKey = membersKeyOf(group) ?? "";
    const members = asArray(group[membersKey]);
    if (!members) return [read(tool)];
    // One of Gemini's groups may also switch on tools that the provider runs.
    const hosted = group.type === undefined ? omit(group, [membersKey]) : {};
    const all = Object.values(hosted).some(Boolean) ? [...members, hosted] : members;
    return all.map((each) => ({ ...read(each), group }));
  });
}

function readTool(tool: unknown, dialect: Dialect | undefined, place: Place): ToolDefinition {
  const raw = expectObject(tool, place, "a tool definition");
  const definition = asObject(raw.function ?? raw.custom) ?? raw;
  const schema = SCHEMA_KEYS.map((key) => asObject(definition[key])).find(Boolean);
  return {
    name: asString(definition.name ?? raw.type) ?? Object.keys(raw)[0] ?? "",
    description: asString(definition.description),
    parameters: dialect === "gemini" ? asObject(lowerTypes(schema)) : schema,
    dialect,
    raw,
  };
}

/** Gemini writes "OBJECT" where JSON Schema has "object". */
function lowerTypes(schema: unknown): unknown {
  if (!isObject(schema)) return asArray(schema)?.map(lowerTypes) ?? schema;
  return mapValues(schema, (key, value) =>
    key === "type" && typeof value === "string" ? value.toLowerCase() : lowerTypes(value),
  );
}
