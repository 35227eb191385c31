import { InputError, within, type Place } from "../base/error";
import { asArray, findList, asObject, asString, dig, omit, type JsonObject } from "../base/json";
import { defineTool, type SourceTool } from "./source";

/** A whole JSON-RPC reply, its result, or the bare list that a client saved. */
const LIST_PATHS = [["result", "tools"], ["tools"], []];

/** The tools of a saved `tools/list`, or undefined if the document is not one. */
export function mcpTools(
  document: unknown,
  place: Place,
  taken: Set<string>,
): SourceTool[] | undefined {
  const { list, path = [] } =
    findList(document, LIST_PATHS, (tool) => !!dig(tool, "inputSchema")) ?? {};
  if (dig(document, "messages")) return undefined;
  return list?.map((tool, at) => {
    const [name, schema] = [asString(dig(tool, "name")), asObject(dig(tool, "inputSchema"))];
    if (!name || !schema)
      throw new InputError(
        within(place, ...path, at),
        'a tool needs a "name" and an "inputSchema"',
      );
    const description = asString(dig(tool, "description") ?? dig(tool, "title"));
    return { ...defineTool(name, description, plainObject(schema), taken), mcpName: name };
  });
}

/** Anthropic refuses choices at the root of a schema, so their fields are offered side by side. */
function plainObject(schema: JsonObject): JsonObject {
  const words = ["allOf", "anyOf", "oneOf"];
  const parts = [schema, ...words.flatMap((word) => asArray(schema[word]) ?? [])];
  const properties = Object.assign(
    {},
    ...parts.map((part) => asObject(dig(part, "properties"))),
  ) as JsonObject;
  const required = [schema, ...(asArray(schema.allOf) ?? [])].flatMap(
    (part) => asArray(dig(part, "required")) ?? [],
  );
  return {
    ...omit(schema, [...words, "$schema", "required"]),
    type: "object",
    properties,
    ...(required.length > 0 && { required: [...new Set(required)] }),
  };
}
