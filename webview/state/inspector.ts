/** What the host last showed, and which of its columns are on screen. */
import { batch, computed, signal } from "@preact/signals";
import type { InspectorState } from "../../src/inspector/protocol";
import { defaultColumns, defaultFocus, isWhatIf } from "../columns";
import { host } from "../host";
import { enterRun, keptForRun } from "./kept";

export const inspector = signal<InspectorState>({ status: "reading" });
export const ready = computed(() =>
  inspector.value.status === "ready" ? inspector.value : undefined,
);
/** Known, and so shown, before its tokens have been counted. */
export const transcript = computed(() =>
  "transcript" in inspector.value ? inspector.value.transcript : undefined,
);
export const columns = computed(() => ready.value?.preview.columns ?? []);

export function show(state: InspectorState): void {
  batch(() => {
    if ("transcript" in state) enterRun(state.transcript.identity);
    inspector.value = state;
  });
}

const toggled = keptForRun<[name: string, shown: boolean][]>("columns", []);
const focusedName = keptForRun("focused", "");

export const shownColumns = computed(() => {
  const choices = new Map(toggled.value);
  const defaults = defaultColumns(columns.value);
  return columns.value.filter((column) => choices.get(column.name) ?? defaults.includes(column));
});

/** The column that the timeline draws. */
export const focusedColumn = computed(
  () =>
    shownColumns.value.find(({ name }) => name === focusedName.value) ??
    defaultFocus(shownColumns.value, ready.value?.policy.isDefault ?? false) ??
    columns.value[0],
);

export async function chooseColumns(): Promise<void> {
  const names = columns.value.map(({ name }) => name);
  const chosen = await host.call(
    "pickColumns",
    names,
    shownColumns.value.map(({ name }) => name),
  );
  if (chosen) toggled.value = names.map((name) => [name, chosen.includes(name)]);
}

/** Shows the column if it was hidden. */
export function focusColumn(name: string): void {
  batch(() => {
    if (!shownColumns.value.some((column) => column.name === name))
      toggled.value = [...new Map(toggled.value).set(name, true)];
    focusedName.value = name;
  });
}

export const columnNamed = (name: string | undefined) =>
  columns.value.find((column) => column.name === name);

/** A column's name in a sentence, where no badge says that it did not happen. */
export function labelOf(name: string): string {
  const column = columnNamed(name);
  return column?.kind === "agent" && isWhatIf(column, columns.value) ? `${name} (what-if)` : name;
}
