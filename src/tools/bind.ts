/** Takes bound parameters out of schemas and arguments, and puts their values back. */
import { parseTree } from "jsonc-parser";
import {
  asArray,
  asObject,
  asString,
  dig,
  isObject,
  stringifyJson,
  tryParseJson,
  type JsonObject,
} from "../base/json";
import { pruneJson } from "./prune";

/** Keys from the root of the arguments. Lists are passed through: a path applies to each item. */
export type Keys = readonly string[];

/** Deeper than this, a schema is taken to be repeating itself. */
const DEEPEST = 10;

/** Which of these names binds the parameter at `keys`. A bare name does at any depth. */
export function boundBy(names: readonly string[], keys: Keys): string | undefined {
  const path = keys.join(".");
  return (
    names.find((name) => name.replace(/^\$\.|\[\*?\]/g, "") === path) ??
    names.find((name) => name === keys.at(-1))
  );
}

/** A place in a schema where a bound value belongs. */
export interface BoundPlace {
  readonly name: string;
  readonly keys: Keys;
  readonly schema: JsonObject;
  /** Its parents can be made if the model leaves them out, because they need nothing else. */
  readonly isCreatable: boolean;
}

export function unbindSchema(
  root: JsonObject,
  names: readonly string[],
): { schema: JsonObject; slots: BoundPlace[] } {
  const slots: BoundPlace[] = [];

  function visit(
    value: unknown,
    keys: Keys,
    followed: readonly string[],
    isCreatable: boolean,
  ): unknown {
    if (!isObject(value) || keys.length > DEEPEST) return value;
    const reference = asString(value.$ref);
    const target =
      reference && !followed.includes(reference)
        ? asObject(dig(root, ...reference.split("/").slice(1)))
        : undefined;
    if (reference && target) {
      // A shared definition is spelled out only where something in it is bound.
      const before = slots.length;
      const inlined = visit(target, keys, [...followed, reference], isCreatable);
      return slots.length > before ? inlined : value;
    }

    const schema = { ...value };
    for (const word of ["anyOf", "oneOf", "allOf"]) {
      const choices = asArray(schema[word]);
      if (choices)
        schema[word] = choices.map((choice) =>
          visit(choice, keys, followed, isCreatable && (word === "allOf" || keys.length === 0)),
        );
    }
    if (schema.items) schema.items = visit(schema.items, keys, followed, false);
    const properties = asObject(schema.properties);
    if (!properties) return schema;

    const isBound = (key: unknown) => boundBy(names, [...keys, String(key)]) !== undefined;
    const required = asArray(schema.required)?.filter((key) => !isBound(key));
    const canCreate = isCreatable && (keys.length === 0 || !required?.length);
    const kept = Object.entries(properties).flatMap(([key, child]) => {
      const path = [...keys, key];
      const name = boundBy(names, path);
      if (!name) return [[key, visit(child, path, followed, canCreate)] as const];
      slots.push({ name, keys: path, schema: asObject(child) ?? {}, isCreatable: canCreate });
      return [];
    });
    return { ...schema, properties: Object.fromEntries(kept), ...(required && { required }) };
  }

  const schema = asObject(visit(root, [], [], true)) ?? root;
  return { schema: slots.length > 0 ? withoutUnusedDefinitions(schema) : root, slots };
}

/** A definition that was spelled out would otherwise still show the bound parameter. */
function withoutUnusedDefinitions(schema: JsonObject): JsonObject {
  for (const word of ["$defs", "definitions"]) {
    const { [word]: definitions, ...rest } = schema;
    if (!isObject(definitions)) continue;
    const used: JsonObject = {};
    for (let text = stringifyJson(rest), found = true; found;) {
      const next = Object.keys(definitions).filter(
        (name) => !Object.hasOwn(used, name) && text.includes(`"#/${word}/${name}"`),
      );
      for (const name of next) text += stringifyJson((used[name] = definitions[name]));
      found = next.length > 0;
    }
    schema = Object.keys(used).length > 0 ? { ...rest, [word]: used } : rest;
  }
  return schema;
}

/** Cuts the bound parameters out of the text of recorded arguments, and returns their values too. */
export function unbindArguments(
  json: string,
  names: readonly string[],
): { json: string; removed: [name: string, value: unknown][] } {
  const removed: [string, unknown][] = [];
  const tree = names.length > 0 && tryParseJson(json) !== undefined ? parseTree(json) : undefined;
  if (!tree) return { json, removed };
  const pruned = pruneJson(json, tree, (path, node) => {
    const keys = path.filter((key) => typeof key === "string");
    const name = typeof path.at(-1) === "string" ? boundBy(names, keys) : undefined;
    if (name)
      removed.push([name, tryParseJson(json.slice(node.offset, node.offset + node.length))]);
    return name === undefined;
  });
  return { json: removed.length > 0 ? pruned : json, removed };
}

/** Puts `value` in its slot, in every item of any list on the way. Alters `target`. */
export function fillSlot(
  target: unknown,
  [key, ...rest]: Keys,
  value: unknown,
  isCreatable: boolean,
): void {
  if (Array.isArray(target))
    return target.forEach((item) => fillSlot(item, [key ?? "", ...rest], value, isCreatable));
  if (!isObject(target) || key === undefined) return;
  if (rest.length === 0) target[key] = value;
  else fillSlot(isCreatable ? (target[key] ??= {}) : target[key], rest, value, isCreatable);
}
