/** Turns moves of the page's controls into changes of the policy. */
import { batch, computed, signal } from "@preact/signals";
import type { JsonPath } from "../../src/base/error";
import { dig, isSameJson } from "../../src/base/json";
import { latestOnly } from "../../src/base/latest-only";
import type { PolicyChange } from "../../src/policy/changes";
import { sectionFor } from "../../src/policy/resolve";
import type { Column } from "../../src/inspector/protocol";
import { editableFor } from "../columns";
import { commitTyping } from "../controls";
import { act, host, reportFailure } from "../host";
import { frameQuery } from "../state/frame";
import { columns, focusColumn, focusedColumn, ready } from "../state/inspector";
import { kept } from "../state/kept";
import { forColumn } from "./targets";

export const ALL_AGENTS = "";

/** Changes that the preview does not show yet, in order, so that a control never jumps back. */
const unconfirmed = signal<readonly PolicyChange[]>([]);

export const isPreviewed = computed(() => unconfirmed.value.length === 0);

export const editableColumns = computed(() =>
  columns.value.filter(({ kind }) => kind !== "recorded"),
);

export const focusedEditable = computed(
  () => focusedColumn.value && editableFor(focusedColumn.value, columns.value),
);

/** Null until the user chooses a scope. Until then the panel edits the focused agent's section, if that has one. */
export const chosenScope = kept<string | null>("scope", null);

/** A change may give the focused agent a section. That must not move the scope from under the user. */
const heldScope = kept<{ subject: string; scope: string } | null>("heldScope", null);
/** A held scope lasts until the policy or the focused column changes. */
const subject = computed(() => `${ready.value?.policy.name} ${focusedEditable.value?.name}`);

/** The column whose section the panel edits. Without one, it edits what all agents share. */
export const scopeColumn = computed(() => {
  const { name = ALL_AGENTS } = focusedEditable.value ?? {};
  const hasSection = ready.value && sectionFor(ready.value.preview.policy, name);
  const held = heldScope.value?.subject === subject.value ? heldScope.value.scope : undefined;
  const wanted = chosenScope.value ?? held ?? (hasSection ? name : ALL_AGENTS);
  return editableColumns.value.find((column) => column.name === wanted);
});

const scoped = (path: JsonPath) =>
  scopeColumn.value ? ["agents", scopeColumn.value.name, ...path] : path;

const send = latestOnly(async () => {
  const sent = unconfirmed.value;
  try {
    if (sent.length > 0) await host.call("editPolicy", sent, frameQuery());
  } finally {
    unconfirmed.value = unconfirmed.value.filter((change) => !sent.includes(change));
  }
});

/** `column` is the one that the changes are meant for, if not for all. */
export function editPolicy(changes: readonly PolicyChange[], column?: Column): void {
  // A slider's latest value makes those that still wait needless.
  const isOverridden = ({ path, value }: PolicyChange) =>
    typeof value === "number" && changes.some((change) => isSameJson(change.path, path));
  const changed = column ?? focusedEditable.value;
  batch(() => {
    heldScope.value = {
      subject: subject.value,
      scope: scopeColumn.value?.name ?? ALL_AGENTS,
    };
    // A record never changes, so the what-if that does takes its place on the timeline.
    if (changed && focusedColumn.value?.kind === "recorded") focusColumn(changed.name);
    unconfirmed.value = [...unconfirmed.value.filter((each) => !isOverridden(each)), ...changes];
  });
  send().catch(reportFailure);
}

/** Makes changes within the panel's scope. */
export function editScope(...changes: PolicyChange[]): void {
  editPolicy(
    changes.map((change) => ({ ...change, path: scoped(change.path) })),
    scopeColumn.value,
  );
}

/** Sets one key within the panel's scope. Undefined removes the key. */
export function edit(path: JsonPath, value: unknown): void {
  editScope({ path, value });
}

/** Changes one column, leaving the others as they are. */
export function editColumn(column: Column, changes: readonly PolicyChange[]): void {
  if (ready.value) editPolicy(forColumn(column, ready.value.preview, changes), column);
}

export async function savePolicy(): Promise<void> {
  commitTyping();
  await send();
  act("savePolicy");
}

/** What a control shows: the value on its way to the preview, if any, or else the preview's. */
export function shown<Value>(path: JsonPath, previewed: Value): Value {
  const change = unconfirmed.value.findLast((change) => isSameJson(change.path, scoped(path)));
  return (change?.value as Value | undefined) ?? previewed;
}

/** What the policy itself says at this path of the panel's scope, leaving presets aside. */
export function written(path: JsonPath): unknown {
  return dig(ready.value?.preview.policy, ...scoped(path));
}

/** The agents that a change to a shared setting would not reach. */
export function overriders(path: JsonPath): string[] {
  if (scopeColumn.value) return [];
  const policy = ready.value?.preview.policy;
  return editableColumns.value
    .map(({ name }) => name)
    .filter((name) => dig(policy, "agents", name, ...path) !== undefined);
}

export const settings = computed(() => scopeColumn.value?.settings ?? ready.value?.preview.shared);
