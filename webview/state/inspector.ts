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
/** One for each of the run's agents, under the policy. */
export const agentColumns = computed(() => columns.value.filter(({ kind }) => kind === "agent"));

export function show(state: InspectorState): void {
  batch(() => {
    if ("transcript" in state) enterRun(state.transcript.identity);
    inspector.value = state;
  });
}

const toggled = keptForRun<[name: string, shown: boolean][]>("columns", []);
const focusedName = keptForRun("focused", "");
const chosenAgent = keptForRun("agent", "");

export const shownColumns = computed(() => {
  const choices = new Map(toggled.value);
  const defaults = defaultColumns(columns.value, chosenAgent.value);
  return columns.value.filter((column) => choices.get(column.name) ?? defaults.includes(column));
});
export const shownNames = computed(() => shownColumns.value.map(({ name }) => name));

/** The column that the timeline draws. */
export const focusedColumn = computed(
  () =>
    shownColumns.value.find(({ name }) => name === focusedName.value) ??
    defaultFocus(shownColumns.value, ready.value?.policy.isDefault ?? false) ??
    columns.value[0],
);

export async function chooseColumns(): Promise<void> {
  const names = columns.value.map(({ name }) => name);
  const chosen = await host.call("pickColumns", names, shownNames.value);
  if (chosen) toggled.value = names.map((name) => [name, chosen.includes(name)]);
}

/** The columns that the user has not hidden. */
export const reachableColumns = computed(() => {
  const choices = new Map(toggled.value);
  return columns.value.filter(({ name }) => choices.get(name) !== false);
});

/** If the column is not on screen, its agent replaces the agent that was last chosen. */
export function focusColumn(name: string): void {
  const isShown = () => shownNames.value.includes(name);
  batch(() => {
    if (!isShown()) chosenAgent.value = columnNamed(name)?.agent ?? "";
    if (!isShown()) toggled.value = [...new Map(toggled.value).set(name, true)];
    focusedName.value = name;
  });
}

/** Keeps to the kind of column that has the focus, where the agent has one. */
export function focusAgent(agent: string): void {
  const own = columns.value.filter((column) => column.agent === agent);
  const column = own.find(({ kind }) => kind === focusedColumn.value?.kind) ?? own[0];
  if (column && focusedColumn.value?.agent !== agent) focusColumn(column.name);
}

export const columnNamed = (name: string | undefined) =>
  columns.value.find((column) => column.name === name);

/** A column's name for a sentence, which has no badge to mark a what-if. */
export function labelOf(name: string): string {
  const column = columnNamed(name);
  return column?.kind === "agent" && isWhatIf(column, columns.value) ? `${name} (what-if)` : name;
}
