/** A draft is a list of edits over a policy's text, so saving it keeps comments and layout. */
import { parse, type ParseError } from "jsonc-parser";
import type { JsonPath } from "../base/error";
import { asObject, copyJson, dig } from "../base/json";
import { patchJsonc } from "./jsonc-patch";

export interface PolicyEdit {
  readonly path: JsonPath;
  /** Absent to remove the key. */
  readonly value?: unknown;
}

const startsWith = (path: JsonPath, prefix: JsonPath) =>
  prefix.every((key, depth) => key === path[depth]);
const valueAt = (text: string, path: JsonPath) => JSON.stringify(dig(parse(text), ...path));

export function applyDraft(text: string, draft: readonly PolicyEdit[]): string {
  return draft.reduce(applyEdit, text);
}

/** The draft with `edit` added, less what that overrides or what changes nothing. */
export function addEdit(
  text: string,
  draft: readonly PolicyEdit[],
  edit: PolicyEdit,
): PolicyEdit[] {
  const kept = draft.filter(({ path }) => !startsWith(path, edit.path));
  const changesNothing = valueAt(applyDraft(text, kept), edit.path) === JSON.stringify(edit.value);
  return changesNothing ? kept : [...kept, edit];
}

/** The draft after the file changed beneath it: a value typed there wins over an edit of it. */
export function rebase(draft: readonly PolicyEdit[], before: string, after: string): PolicyEdit[] {
  return draft.filter(({ path }) => valueAt(before, path) === valueAt(after, path));
}

export function isWellFormed(text: string): boolean {
  const errors: ParseError[] = [];
  parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  return errors.length === 0;
}

function applyEdit(text: string, { path, value }: PolicyEdit): string {
  const policy: unknown = parse(text);
  if (value === undefined && dig(policy, ...path) === undefined) return text;
  return patchJsonc(text, copyJson(withValue(policy, path, value)) ?? {});
}

/** Setting trim.batch where trim is false replaces the false. */
function withValue(whole: unknown, [key, ...rest]: JsonPath, value: unknown): unknown {
  if (key === undefined) return value;
  const member = withValue(dig(whole, key), rest, value);
  if (!Array.isArray(whole) || typeof key !== "number")
    return { ...asObject(whole), [key]: member };
  return whole.toSpliced(key, 1, ...(member === undefined ? [] : [member]));
}
