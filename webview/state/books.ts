/** Costs and charts. They follow the rows, and those of the last policy stay until they have come. */
import { computed, signal } from "@preact/signals";
import { latestOnly } from "../../src/base/latest-only";
import type { Books } from "../../src/inspector/protocol";
import { partnerOf } from "../columns";
import { host } from "../host";
import { hasRows } from "./frame";
import { columns, focusedColumn, shownColumns } from "./inspector";
import { afterPaint, refetchOn } from "./refetch";
import { isPreviewed } from "./unconfirmed";

export const books = signal<Books>();

export const accountOf = (column: string | undefined) =>
  books.value?.accounts.find(({ name }) => name === column);

export const chartOf = (column: string | undefined) =>
  books.value?.charts.find(({ name }) => name === column);

/** One for each of the run's agents, under the policy. */
export const agentAccounts = computed(() =>
  columns.value.flatMap(({ name, kind }) => (kind === "agent" && accountOf(name)) || []),
);

const charted = computed(() => {
  const focused = focusedColumn.value;
  const drawn = focused ? [focused, partnerOf(focused, columns.value) ?? focused] : [];
  return [...drawn, ...shownColumns.value];
});

let answered: unknown;

const fetchBooks = latestOnly(async () => {
  await afterPaint();
  const asked = charted.value;
  if (!hasRows.value || !isPreviewed.value || asked === answered || asked.length === 0) return;
  const latest = await host.call(
    "books",
    asked.map(({ name }) => name),
  );
  if (latest) [books.value, answered] = [latest, asked];
});

refetchOn(fetchBooks, charted, isPreviewed, hasRows);
