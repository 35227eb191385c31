/** Keeps the rows on screen and the selected row's detail in step with everything they depend on. */
import { computed, effect, signal, untracked } from "@preact/signals";
import { latestOnly } from "../../src/base/latest-only";
import type { Detail, Frame, Position, Row, RowId } from "../../src/protocol";
import { host, reportFailure } from "../host";
import { ready, shownColumns, transcript } from "./inspector";
import { kept } from "./kept";
import { cycle } from "./stepping";
import { tab } from "./tab";

export const folding = kept("folding", true);
const unfolded = kept<string[]>("unfolded", []);
export const selection = kept<{ key: string; id?: RowId } | null>("selection", null);

/** The rows that the grid wants, with a margin for scrolling. */
export const wanted = signal({ firstRow: 0, rowsWanted: 120 });

/** `followsCycle` asks the grid to scroll to the call. */
export const frame = signal<Frame & { followsCycle: boolean }>();
export const detail = signal<Detail>();

const position = computed<Position | undefined>(
  () =>
    transcript.value && { cycle: cycle.value, columns: shownColumns.value.map(({ name }) => name) },
);

let foldingShown = folding.peek();

const fetchFrame = latestOnly(async () => {
  if (!position.value) return;
  // A step scrolls to the call. A change of policy leaves the scroll position alone.
  const followsCycle =
    position.value.cycle !== frame.value?.cycle ||
    !frame.value.soFar !== !ready.value ||
    folding.value !== foldingShown;
  foldingShown = folding.value;
  const { firstRow, rowsWanted } = wanted.value;
  const rows = await host.call("frame", {
    ...position.value,
    unfolded: folding.value ? unfolded.value : "all",
    firstRow: followsCycle ? "now" : firstRow,
    rowsWanted,
  });
  frame.value = { ...rows, followsCycle };
});

const fetchDetail = latestOnly(async () => {
  const id = selection.value?.id;
  detail.value = id && position.value && (await host.call("detail", id, position.value));
});

function refetchOn(fetch: () => Promise<void>, ...inputs: { value: unknown }[]): void {
  effect(() => {
    for (const input of inputs) void input.value;
    // A worker that has stopped is reported by the whole page.
    untracked(fetch).catch((error: unknown) => transcript.value && reportFailure(error));
  });
}

refetchOn(fetchFrame, position, folding, unfolded, wanted);
refetchOn(fetchDetail, position, selection);

export function select({ key, id }: Row): void {
  selection.value = { key, id };
}

export function selectMessage(index: number): void {
  tab.value = "Views";
  selection.value = { key: `message:${index}`, id: { kind: "message", index } };
}

export function toggleFold({ key, open }: Row): void {
  unfolded.value = open
    ? unfolded.value.filter((other) => other !== key)
    : [...unfolded.value, key];
}
