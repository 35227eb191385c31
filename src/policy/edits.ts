/** A draft is a list of edits over a policy's text, so saving it keeps comments and layout. */
import { applyEdits, modify, parse, visit, type Edit, type ParseError } from "jsonc-parser";
import type { JsonPath } from "../base/error";
import { dig, isObject } from "../base/json";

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

function applyEdit(text: string, edit: PolicyEdit): string {
  const policy: unknown = parse(text);
  let { path, value } = edit;
  if (value === undefined && dig(policy, ...path) === undefined) return text;
  // Setting trim.batch where trim is false replaces the false.
  while (path.length > 0 && !isObject(dig(policy, ...path.slice(0, -1)))) {
    value = { [path.at(-1) ?? ""]: value };
    path = path.slice(0, -1);
  }
  const indent = /^[ \t]+(?=["/])/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length };
  // A value that is already there is replaced where it stands, without reflowing its line.
  const inPlace = value !== undefined && !isObject(value) && dig(policy, ...path) !== undefined;
  const edits = modify(text, [...path], value, inPlace ? {} : { formattingOptions });
  return applyEdits(
    text,
    edits.map((edit) => keepingComments(text, edit, indent)),
  );
}

/** Removing or replacing a value would take the comments in and beside it along. */
function keepingComments(text: string, edit: Edit, indent: string): Edit {
  let kept = "";
  visit(text, {
    onComment(offset, length) {
      const comment = text.slice(offset, offset + length);
      const isCut = offset >= edit.offset && offset < edit.offset + edit.length;
      if (isCut && !edit.content.includes(comment)) kept += `\n${indent}${comment}`;
    },
  });
  const endsLine = /^\r?\n/.test(text.slice(edit.offset + edit.length));
  return kept ? { ...edit, content: edit.content + kept + (endsLine ? "" : `\n${indent}`) } : edit;
}
