/** An OpenAPI schema as plain JSON Schema with no references, which every provider accepts. */
import { formatPlace } from "../base/error";
import { asArray, asObject, asString, isObject, mapValues, type JsonObject } from "../base/json";
import { excerpt } from "../base/wording";
import { child, follow, type LoadNeighbour, type Located } from "./references";

/** A schema is cut off at the greatest depth at which it has no more nodes than this. */
const MOST_NODES = 300;
const DEEPEST = 12;
const DESCRIPTION_CHARACTERS = 300;

const KEPT_WORDS = [
  "type",
  "enum",
  "const",
  "format",
  "default",
  "pattern",
  "minimum",
  "maximum",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
];
const TYPES = new Set<unknown>([
  "string",
  "number",
  "integer",
  "boolean",
  "array",
  "object",
  "null",
]);

export const describe = (text: unknown) =>
  excerpt(asString(text) ?? "", DESCRIPTION_CHARACTERS) || undefined;

export function compactSchema(root: Located, load: LoadNeighbour): JsonObject {
  let nodes = 0;

  function compact(start: Located, depth: number, open: readonly string[]): JsonObject {
    const source = follow(start, load);
    const { value } = source;
    const id = formatPlace(source.place);
    const schema = ownWords(value);
    // Where it would repeat itself, or go too deep, only its type and description are left.
    if (++nodes > MOST_NODES || depth === 0 || open.includes(id)) return finish(schema);

    const inner = (levels: number, ...keys: (string | number)[]) =>
      compact(child(source, ...keys), depth - levels, [...open, id]);
    const each = (word: string) => asArray(value[word])?.map((_, at) => inner(0, word, at));
    const sent = Object.keys(asObject(value.properties) ?? {}).filter(
      (key) => !follow(child(source, "properties", key), load).value.readOnly,
    );
    if (sent.length > 0)
      schema.properties = Object.fromEntries(sent.map((key) => [key, inner(1, "properties", key)]));
    if (isObject(value.additionalProperties))
      schema.additionalProperties = inner(1, "additionalProperties");
    if (value.items) schema.items = inner(1, "items");
    schema.anyOf = each("anyOf") ?? each("oneOf");
    schema.required = asArray(value.required);
    return finish((each("allOf") ?? []).reduce(combine, schema));
  }

  for (let depth = DEEPEST; ; depth--) {
    nodes = 0;
    const schema = compact(root, depth, []);
    if (nodes <= MOST_NODES || depth === 1) return pruneRequired(schema);
  }
}

function ownWords(value: JsonObject): JsonObject {
  const schema: JsonObject = Object.fromEntries(KEPT_WORDS.map((word) => [word, value[word]]));
  if (!Array.isArray(schema.type) && !TYPES.has(schema.type))
    schema.type = value.properties ? "object" : undefined;
  if (value.nullable && typeof schema.type === "string") schema.type = [schema.type, "null"];
  // OpenAPI 3.0 marks a bound as exclusive with a flag beside it.
  for (const [exclusive, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    if (value[exclusive] === true) [schema[exclusive], schema[bound]] = [value[bound], undefined];
    else if (typeof value[exclusive] === "number") schema[exclusive] = value[exclusive];
  }
  return { ...schema, description: describe(value.description) };
}

/** `allOf`: the schema's own words come first, and fields add up. */
function combine(schema: JsonObject, part: JsonObject): JsonObject {
  const [mine, theirs] = [asObject(schema.properties) ?? {}, asObject(part.properties) ?? {}];
  const fields = Object.keys({ ...theirs, ...mine }).map(
    (key) => [key, { ...asObject(mine[key]), ...asObject(theirs[key]) }] as const,
  );
  const required = [
    ...new Set([...(asArray(schema.required) ?? []), ...(asArray(part.required) ?? [])]),
  ];
  return {
    ...part,
    ...finish(schema),
    properties: fields.length > 0 ? Object.fromEntries(fields) : undefined,
    required,
  };
}

function finish(schema: JsonObject): JsonObject {
  const isList = [schema.type].flat().includes("array");
  return Object.fromEntries(
    Object.entries({ ...schema, items: schema.items ?? (isList ? {} : undefined) }).filter(
      ([, value]) => value !== undefined,
    ),
  );
}

/** Done last, since one part of an `allOf` may require what another defines. */
function pruneRequired({ required, ...schema }: JsonObject): JsonObject {
  const prune = (value: unknown) => pruneRequired(asObject(value) ?? {});
  const properties = asObject(schema.properties);
  const kept =
    asArray(required)?.filter((key) => properties && Object.hasOwn(properties, String(key))) ?? [];
  return finish({
    ...schema,
    properties: properties && mapValues(properties, (_, value) => prune(value)),
    items: schema.items && prune(schema.items),
    additionalProperties: schema.additionalProperties && prune(schema.additionalProperties),
    anyOf: asArray(schema.anyOf)?.map(prune),
    required: kept.length > 0 ? kept : undefined,
  });
}
