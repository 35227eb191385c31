import { jsonpath, type JSONValue } from "json-p3";
import { parseTree } from "jsonc-parser";
import { isObject } from "../base/json";
import { remember } from "../base/remember";
import { pruneJson } from "./prune";

const compile = remember((path: string) => jsonpath.compile(path));

/** The JSON object or list in a result, unless it reports a failure, which the model must see whole. */
export function selectableIn(text: string): JSONValue | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    const value = JSON.parse(text) as JSONValue;
    return isFailure(value) ? undefined : value;
  } catch {
    return undefined;
  }
}

function isFailure(value: unknown): boolean {
  if (!isObject(value)) return false;
  const { error, errors, ok, success, isError, status, statusCode, code } = value;
  const says = (field: unknown) =>
    typeof field === "object" && field ? Object.keys(field).length > 0 : Boolean(field);
  const isBadStatus = (field: unknown) => typeof field === "number" && field >= 400 && field < 600;
  return (
    says(error) ||
    says(errors) ||
    ok === false ||
    success === false ||
    isError === true ||
    status === "error" ||
    [status, statusCode, code].some(isBadStatus)
  );
}

/** Keeps only what the paths name, in its original shape. Undefined if the text passes through. */
export function select(
  text: string,
  paths: readonly string[],
): { json: string; matched: string[] } | undefined {
  const value = selectableIn(text);
  if (value === undefined) return undefined;
  try {
    const found = paths.map((path) => compile(path).query(value).locations());
    const chosen = new Set(found.flat().map((location) => JSON.stringify(location)));
    const parents = new Set(
      found
        .flat()
        .flatMap((location) =>
          location.map((_, depth) => JSON.stringify(location.slice(0, depth))),
        ),
    );
    const tree = parseTree(text);
    const isWithinChosen = (path: readonly unknown[]) =>
      chosen.has("[]") ||
      path.some((_, depth) => chosen.has(JSON.stringify(path.slice(0, depth + 1))));
    const json = tree
      ? pruneJson(text, tree, (path) => parents.has(JSON.stringify(path)) || isWithinChosen(path))
      : text;
    return { json, matched: paths.filter((_, at) => found[at]?.length) };
  } catch {
    return undefined; // Nested more deeply than a query can follow.
  }
}
