/** What the inspector's controls do to a policy's text, which may have changed since they were drawn. */
import { parse } from "jsonc-parser";
import { asArray, dig, isObject, isEquivalent } from "../base/json";
import { applyEdit, type PolicyEdit } from "./edits";

export interface PolicyChange extends PolicyEdit {
  /** For a list: the items that `value` was made from. Only the difference is applied. */
  readonly was?: readonly unknown[];
  /** Brings back what `false` replaced. `value` serves where that is not known. */
  readonly switchesOn?: boolean;
}

/** One change, as the text before it and after it. */
export interface Revision {
  readonly before: string;
  readonly after: string;
}

/** The changes that put `false` in the place of a setting, by its path. */
export type SwitchedOff = Record<string, Revision>;

export type Rewrite = (text: string) => string;

const valueAt = (text: string, { path }: PolicyEdit) => dig(parse(text), ...path);
const has = (list: readonly unknown[], item: unknown) =>
  list.some((each) => isEquivalent(each, item));

/** Makes a change to `text` into a rewrite that holds for a later text too. Updates `switchedOff`. */
export function rewriteFor(change: PolicyChange, text: string, switchedOff: SwitchedOff): Rewrite {
  const { path, value, was, switchesOn } = change;
  const key = JSON.stringify(path);
  const set = (text: string, value: unknown) => applyEdit(text, { path, value });
  const current = valueAt(text, change);

  if (switchesOn) {
    const off = current === false ? switchedOff[key] : undefined;
    delete switchedOff[key];
    if (!off) return (text) => (isObject(valueAt(text, change)) ? text : set(text, value));
    return (text) => (text === off.after ? off.before : set(text, valueAt(off.before, change)));
  }
  if (value === false && isObject(current))
    switchedOff[key] = { before: text, after: set(text, false) };
  else if (value !== false || current !== false) delete switchedOff[key];
  if (!was || !Array.isArray(value)) return (text) => set(text, value);

  const wanted: readonly unknown[] = value;
  return (text) => {
    const kept = (asArray(valueAt(text, change)) ?? was).filter(
      (item) => has(wanted, item) || !has(was, item),
    );
    return set(text, [...kept, ...wanted.filter((item) => !has(was, item) && !has(kept, item))]);
  };
}
