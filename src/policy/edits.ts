/** Edits to a policy, or to its text, where they keep comments and layout. */
import { parse, type ParseError } from "jsonc-parser";
import type { JsonPath } from "../base/error";
import { asObject, copyJson, dig } from "../base/json";
import { patchJsonc } from "./jsonc-patch";
import type { Policy } from "./schema";

export const SYNTAX = { allowTrailingComma: true, allowEmptyContent: true };

export interface PolicyEdit {
  readonly path: JsonPath;
  /** Without a value, the key is removed. */
  readonly value?: unknown;
}

export function withEdits(policy: Policy, edits: readonly PolicyEdit[]): Policy {
  return copyJson(
    edits.reduce<unknown>((edited, { path, value }) => withValue(edited, path, value), policy),
  ) as Policy;
}

export function isWellFormed(text: string): boolean {
  const errors: ParseError[] = [];
  parse(text, errors, SYNTAX);
  return errors.length === 0;
}

export function applyEdit(text: string, { path, value }: PolicyEdit): string {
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
