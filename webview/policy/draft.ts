/** Turns moves of the panel's controls into edits of the policy. */
import { computed, signal } from "@preact/signals";
import type { JsonPath } from "../../src/base/error";
import { dig } from "../../src/base/json";
import { latestOnly } from "../../src/base/latest-only";
import type { PolicyEdit } from "../../src/policy/edits";
import { sectionFor } from "../../src/policy/resolve";
import type { Column } from "../../src/protocol";
import { editableFor } from "../columns";
import { host, reportFailure } from "../host";
import { frameQuery } from "../state/frame";
import { columns, focusColumn, focusedColumn, ready } from "../state/inspector";
import { kept } from "../state/kept";

export const ALL_AGENTS = "";

export const editableColumns = computed(() =>
  columns.value.filter(({ kind }) => kind !== "recorded"),
);

export const focusedEditable = computed(
  () => focusedColumn.value && editableFor(focusedColumn.value, columns.value),
);

/** Null until the user chooses: the panel then edits the focused agent's section, if it has one. */
export const chosenScope = kept<string | null>("scope", null);

/** The column whose section the panel edits. Without one, it edits what all agents share. */
export const scopeColumn = computed(() => {
  const { name = ALL_AGENTS } = focusedEditable.value ?? {};
  const wanted = chosenScope.value ?? (hasSection(name) ? name : ALL_AGENTS);
  return editableColumns.value.find((column) => column.name === wanted);
});

function hasSection(agent: string): boolean {
  return ready.value !== undefined && sectionFor(ready.value.preview.policy, agent) !== undefined;
}

const scoped = (path: JsonPath) =>
  scopeColumn.value ? ["agents", scopeColumn.value.name, ...path] : path;

/** Edits that the preview does not show yet, by path, so that a control never jumps back. */
const unconfirmed = signal(new Map<string, PolicyEdit>());

const send = latestOnly(async () => {
  const sent = [...unconfirmed.value.values()];
  try {
    if (sent.length > 0) await host.call("editPolicy", sent, frameQuery());
  } finally {
    unconfirmed.value = new Map([...unconfirmed.value].filter(([, edit]) => !sent.includes(edit)));
  }
});

export function editPolicy(edits: readonly PolicyEdit[]): void {
  unconfirmed.value = new Map([
    ...unconfirmed.value,
    ...edits.map((edit) => [JSON.stringify(edit.path), edit] as const),
  ]);
  send().catch(reportFailure);
}

/** Sets each path, within the panel's scope, to its value. Undefined removes the key. */
export function edit(...changes: (readonly [path: JsonPath, value: unknown])[]): void {
  // A record never changes, so the what-if that does takes its place on the timeline.
  const changed = scopeColumn.value ?? focusedEditable.value;
  if (changed && focusedColumn.value?.kind === "recorded") focusColumn(changed.name);
  editPolicy(changes.map(([path, value]) => ({ path: scoped(path), value })));
}

/** What a control shows: the value on its way to the preview, if any, or else the preview's. */
export function shown<Value>(path: JsonPath, previewed: Value): Value {
  return (
    (unconfirmed.value.get(JSON.stringify(scoped(path)))?.value as Value | undefined) ?? previewed
  );
}

/** What the policy itself says at this path of the panel's scope, leaving presets aside. */
export function written(path: JsonPath): unknown {
  return dig(ready.value?.preview.policy, ...scoped(path));
}

/** Changes one column, leaving the others as they are. */
export function editColumn({ name }: Column, edits: readonly PolicyEdit[]): void {
  const section = editableColumns.value.length > 1 || hasSection(name) ? ["agents", name] : [];
  editPolicy(edits.map(({ path, value }) => ({ path: [...section, ...path], value })));
}

/** Edits what all agents share, unless the column's own section has the key and would hide the edit. */
export function editFor({ name }: Column, edits: readonly PolicyEdit[]): void {
  const section = dig(ready.value?.preview.policy, "agents", name);
  editPolicy(
    edits.map(({ path, value }) => ({
      path: dig(section, ...path.slice(0, 1)) === undefined ? path : ["agents", name, ...path],
      value,
    })),
  );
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

export function isProtectedByNumber(message: number): boolean {
  return settings.value?.protect.some((rule) => rule.message === message) ?? false;
}

export function toggleProtection(message: number): void {
  const rules = settings.value?.protect ?? [];
  edit([
    ["protect"],
    isProtectedByNumber(message)
      ? rules.filter((rule) => rule.message !== message)
      : [...rules, { message }],
  ]);
}
