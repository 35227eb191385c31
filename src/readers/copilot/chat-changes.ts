/** VS Code's log of changes to one object: a snapshot, and then edits by path. */
import { InputError, type Place } from "../../base/error";
import { asArray, asNumber, dig, isObject, type JsonObject } from "../../base/json";

const enum PatchKind {
  Snapshot,
  Set,
  Push,
  Delete,
}

/** Applies one line to `root.session`. */
export function applyChange(root: JsonObject, change: JsonObject, place: Place): void {
  const kind = change.kind as PatchKind;
  const path = ["session", ...(asArray(change.k) ?? [])].map(String);
  const key = path.pop() ?? "";
  const parent = dig(root, ...path);
  // The keys are untrusted, so none may reach a prototype, or stretch a list beyond its end.
  const isSlot = Array.isArray(parent)
    ? /^\d+$/.test(key) && Number(key) <= parent.length
    : isObject(parent) && key !== "__proto__";
  if (!isSlot) throw new InputError(place, "this change is to something that the session lacks");

  const target = parent as JsonObject;
  if (kind === PatchKind.Snapshot || kind === PatchKind.Set) target[key] = change.v;
  else if (kind === PatchKind.Delete) target[key] = undefined;
  else if (kind === PatchKind.Push) {
    const kept = (asArray(dig(target, key)) ?? []).slice(0, asNumber(change.i));
    target[key] = kept.concat(asArray(change.v) ?? []);
  } else throw new InputError(place, 'expected "kind" to be 0, 1, 2 or 3');
}
