/** What the host last showed, and which of its columns are on screen. */
import { computed, signal } from "@preact/signals";
import type { Column, InspectorState } from "../../src/protocol";
import { host } from "../host";
import { kept } from "./kept";

/** More would be too narrow to read without the user asking for them. */
const COLUMNS_BY_DEFAULT = 3;

export const inspector = signal<InspectorState>({ status: "reading" });
export const ready = computed(() =>
  inspector.value.status === "ready" ? inspector.value : undefined,
);
/** Known, and so shown, before its tokens have been counted. */
export const transcript = computed(() =>
  "transcript" in inspector.value ? inspector.value.transcript : undefined,
);
export const columns = computed(() => ready.value?.preview.columns ?? []);

const toggled = kept<[name: string, shown: boolean][]>("columns", []);
const focusedName = kept("focused", "");

/** The first agent, the comparisons that someone asked for, and other agents if there is room. */
function defaultColumns(all: readonly Column[]): Column[] {
  const [first] = all;
  const comparisons = all.filter(
    (column) =>
      column === first ||
      column.kind === "what-if" ||
      (column.kind === "recorded" && column.agent === first?.agent),
  );
  if (comparisons.some(({ kind }) => kind === "recorded")) return comparisons;
  const others = all.filter((column) => column.kind === "agent" && column !== first);
  return [...comparisons, ...others.slice(0, Math.max(COLUMNS_BY_DEFAULT - comparisons.length, 0))];
}

export const shownColumns = computed(() => {
  const choices = new Map(toggled.value);
  const defaults = defaultColumns(columns.value);
  return columns.value.filter((column) => choices.get(column.name) ?? defaults.includes(column));
});

const busiestFirst = (a: Column, b: Column) => b.callCount - a.callCount;

/** The column that the timeline draws. */
export const focusedColumn = computed(
  () =>
    shownColumns.value.find(({ name }) => name === focusedName.value) ??
    shownColumns.value.toSorted(busiestFirst)[0] ??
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

export function focusColumn(name: string): void {
  focusedName.value = name;
}
