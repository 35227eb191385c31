import { computed, signal } from "@preact/signals";
import { latestOnly } from "../../src/base/latest-only";
import type { Chart } from "../../src/inspector/protocol";
import { host } from "../host";
import { focusedColumn, shownColumns } from "./inspector";
import { refetchOn } from "./refetch";
import { tab } from "./tab";

/** What the timeline draws: the focused column, and while comparing the others as lines. */
export const charts = signal<{ focused: Chart; others: Chart[] }>();

const compared = computed(() => (tab.value === "Compare" ? shownColumns.value : undefined));

const fetchCharts = latestOnly(async () => {
  const { name } = focusedColumn.value ?? {};
  if (name === undefined) return;
  // The rows and gauges are painted first.
  await new Promise(requestAnimationFrame);
  const all = await host.call("charts", [name, ...(compared.value ?? []).map(({ name }) => name)]);
  const focused = all.find((chart) => chart.name === name);
  if (focused) charts.value = { focused, others: all.filter((chart) => chart !== focused) };
});

refetchOn(fetchCharts, focusedColumn, compared);
