/** Keeps only what a policy's paths name. A failure in which they match nothing is kept whole. */
import { parseTree } from "jsonc-parser";
import { messageOf, type JsonPath } from "../base/error";
import { isObject, parseJson } from "../base/json";
import { pruneJson } from "./prune";
import { query } from "./query";

/** What a model needs of a partial failure, whatever is selected. */
const FAILURE_KEYS = [
  ...["error", "errors", "error_description", "isError", "ok", "success"],
  ...["status", "statusCode", "code", "title", "message", "detail", "details", "reason"],
];

export interface Selection {
  readonly json: string;
  /** The paths that matched something. */
  readonly matched: readonly string[];
  /** It holds a failure that was kept whole. */
  readonly hasFailure?: boolean;
}

/** The JSON objects and lists in a result: one, or one on each line. Throws if they are too deep. */
function documentsIn(text: string): { json: string; value: unknown }[] {
  const read = (json: string) => {
    try {
      return /^[[{]/.test(json) ? { json, value: parseJson(json) } : undefined;
    } catch (error) {
      if (error instanceof SyntaxError) return undefined;
      throw error;
    }
  };
  const trimmed = text.trim();
  if (!/^[[{]/.test(trimmed)) return [];
  const whole = read(trimmed);
  if (whole) return [whole];
  const lines = trimmed.split("\n").flatMap((line) => (line.trim() ? [read(line.trim())] : []));
  return lines.every((line) => line !== undefined) ? lines : [];
}

/** The first value in a result from which fields can be chosen. */
export function selectableIn(text: string): unknown {
  try {
    return documentsIn(text).find(({ value }) => !saysFailure(value))?.value;
  } catch {
    return undefined;
  }
}

function saysFailure(value: unknown): boolean {
  if (!isObject(value)) return false;
  const { error, errors, ok, success, isError, status } = value;
  const says = (field: unknown) =>
    typeof field === "object" && field ? Object.keys(field).length > 0 : Boolean(field);
  return (
    says(error) ||
    says(errors) ||
    ok === false ||
    success === false ||
    isError === true ||
    status === "error"
  );
}

/** Data has such numbers too, as in an area code, so they count only where nothing matched. */
const hasBadStatus = (value: unknown) =>
  isObject(value) &&
  [value.status, value.statusCode, value.code].some(
    (field) => typeof field === "number" && field >= 400 && field < 600,
  );

/** Returns undefined if the text is not JSON, and so passes through. */
export function select(text: string, paths: readonly string[]): Selection | undefined {
  try {
    const selections = documentsIn(text).map(({ json, value }) => selectOne(json, value, paths));
    if (selections.length === 0) return undefined;
    if (selections.every(({ hasFailure }) => hasFailure))
      return { json: text, matched: [], hasFailure: true };
    return {
      hasFailure: selections.some(({ hasFailure }) => hasFailure),
      json: selections.map(({ json }) => json).join("\n"),
      matched: paths.filter((path) => selections.some(({ matched }) => matched.includes(path))),
    };
  } catch (error) {
    const json = JSON.stringify({ error: `The result was withheld: ${messageOf(error)}` });
    return { json, matched: [] };
  }
}

function selectOne(json: string, value: unknown, paths: readonly string[]): Selection {
  const found = paths.map((path) => query(path, value));
  const matched = paths.filter((_, at) => found[at]?.length);
  const isFailure = saysFailure(value);
  if (matched.length === 0 && (isFailure || hasBadStatus(value)))
    return { json, matched, hasFailure: true };
  if (isFailure) found.push(FAILURE_KEYS.map((key) => [key]));
  const tree = parseTree(json);
  return { json: tree ? pruneJson(json, tree, keeping(found.flat())) : "", matched };
}

interface Branch {
  isChosen?: boolean;
  children?: Map<string | number, Branch>;
}

/** Accepts what is chosen, what is within it, and what leads to it. */
function keeping(chosen: readonly JsonPath[]): (path: JsonPath) => boolean {
  const root: Branch = {};
  for (const path of chosen) {
    let branch = root;
    for (const key of path) {
      const children = (branch.children ??= new Map<string | number, Branch>());
      children.set(key, (branch = children.get(key) ?? {}));
    }
    branch.isChosen = true;
  }
  return (path) => {
    let branch: Branch | undefined = root;
    for (const key of path) if (!branch?.isChosen) branch = branch?.children?.get(key);
    return branch !== undefined;
  };
}
