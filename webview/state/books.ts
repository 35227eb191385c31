/** Costs and charts. They follow the rows, and those of the last policy stay until they have come. */
import { computed, signal } from "@preact/signals";
import { latestOnly } from "../../src/base/latest-only";
import type { Books } from "../../src/inspector/protocol";
import { host } from "../host";
import { focusedColumn, shownColumns } from "./inspector";
import { refetchOn } from "./refetch";
import { isPreviewed } from "./unconfirmed";

export const books = signal<Books>();

export const accountOf = (column: string | undefined) =>
  books.value?.accounts.find(({ name }) => name === column);

export const chartOf = (column: string | undefined) =>
  books.value?.charts.find(({ name }) => name === column);

const charted = computed(() => [focusedColumn.value ?? [], shownColumns.value].flat());

const afterPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

let answered: unknown;

const fetchBooks = latestOnly(async () => {
  await afterPaint();
  const asked = charted.value;
  if (!isPreviewed.value || asked === answered || asked.length === 0) return;
  const latest = await host.call(
    "books",
    asked.map(({ name }) => name),
  );
  if (latest) [books.value, answered] = [latest, asked];
});

refetchOn(fetchBooks, charted, isPreviewed);
