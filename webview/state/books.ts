/** Costs and charts. They follow the rows, and those of the last policy stay until they have come. */
import { computed, effect, signal } from "@preact/signals";
import { latestOnly } from "../../src/base/latest-only";
import type { Books } from "../../src/inspector/protocol";
import { partnerOf } from "../columns";
import { host } from "../host";
import { isPreviewed } from "../policy/draft";
import { hasRows } from "./frame";
import { agentColumns, columns, focusedColumn, shownColumns } from "./inspector";
import { afterPaint, refetchOn } from "./refetch";

export const books = signal<Books>();

export const accountOf = (column: string | undefined) =>
  books.value?.accounts.find(({ name }) => name === column);

export const chartOf = (column: string | undefined) =>
  books.value?.charts.find(({ name }) => name === column);

/** One for each of the run's agents, under the policy. */
export const agentAccounts = computed(() =>
  agentColumns.value.flatMap(({ name }) => accountOf(name) ?? []),
);

const charted = computed(() => {
  const focused = focusedColumn.value;
  const drawn = focused ? [focused, partnerOf(focused, columns.value) ?? focused] : [];
  return [...drawn, ...shownColumns.value];
});

/** Books that take longer would delay the next move of a slider, so they wait for a pause. */
const QUICK_MS = 33;
const LONGEST_REST_MS = 200;

let answered: unknown;
let restMs = 0;
let confirmedAt = -Infinity;

effect(() => {
  if (!isPreviewed.value) return () => void (confirmedAt = performance.now());
});

const fetchBooks = latestOnly(async () => {
  await afterPaint();
  const asked = charted.value;
  const restLeftMs = confirmedAt + restMs - performance.now();
  if (restLeftMs > 0) await new Promise((resolve) => setTimeout(resolve, restLeftMs));
  const isAtRest = hasRows.value && isPreviewed.value && asked === charted.value;
  if (!isAtRest || asked === answered || asked.length === 0) return;

  const start = performance.now();
  const latest = await host.call(
    "books",
    asked.map(({ name }) => name),
  );
  if (!latest) return;
  const tookMs = performance.now() - start;
  restMs = tookMs > QUICK_MS ? Math.min(2 * tookMs, LONGEST_REST_MS) : 0;
  [books.value, answered] = [latest, asked];
});

refetchOn(fetchBooks, charted, isPreviewed, hasRows);
