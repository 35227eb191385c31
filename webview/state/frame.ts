/** Keeps the rows on screen and the selected row's detail in step with everything they depend on. */
import { computed, signal } from "@preact/signals";
import { latestOnly } from "../../src/base/latest-only";
import type { Detail, Frame, FrameQuery, Position, Row, RowId } from "../../src/protocol";
import { host } from "../host";
import { inspector, shownColumns, transcript } from "./inspector";
import { kept } from "./kept";
import { refetchOn } from "./refetch";
import { cycle } from "./stepping";
import { tab } from "./tab";

export const folding = kept("folding", true);
const unfolded = kept<string[]>("unfolded", []);
export const selection = kept<{ key: string; id?: RowId } | null>("selection", null);

/** The rows that the grid wants, with a margin for scrolling. */
export const wanted = signal({ firstRow: 0, rowsWanted: 60 });

/** `followsCycle` asks the grid to scroll to the call. */
export const frame = signal<Frame & { followsCycle: boolean }>();
export const detail = signal<Detail>();

export const position = computed<Position | undefined>(
  () =>
    transcript.value && { cycle: cycle.value, columns: shownColumns.value.map(({ name }) => name) },
);

/** Long enough for a step to be painted, and shorter than a key's repeat. */
const LOOK_AHEAD_MS = 20;

let foldingShown = folding.peek();
let lookAhead: number | undefined;

/** What the grid needs now. A step scrolls to the call, and a change of policy leaves the scroll position alone. */
export function frameQuery(): FrameQuery | undefined {
  if (!position.value) return undefined;
  const { cycle, columns = [] } = frame.value ?? {};
  const hasJustBeenCounted = columns.length === 0 && position.value.columns.length > 0;
  const followsCycle =
    position.value.cycle !== cycle || folding.value !== foldingShown || hasJustBeenCounted;
  const { firstRow, rowsWanted } = wanted.value;
  return {
    ...position.value,
    unfolded: folding.value ? unfolded.value : "all",
    firstRow: followsCycle ? "now" : firstRow,
    rowsWanted,
  };
}

/** Frames that hold for the current state, by their queries. */
const atHand = computed(() => {
  const { query, frame } = ("onScreen" in inspector.value && inspector.value.onScreen) || {};
  return new Map<string, Frame | Promise<Frame>>(frame && [[JSON.stringify(query), frame]]);
});

/** Asks for the cycles on either side, so that the next step waits for nothing. */
function fetchNeighbours(query: FrameQuery): void {
  const frames = atHand.value;
  frames.clear();
  for (const cycle of [query.cycle + 1, query.cycle - 1]) {
    const next = { ...query, cycle, rowsWanted: wanted.value.rowsWanted };
    const fetched = host.call("frame", next);
    // If it fails, the step that needs it says so.
    fetched.catch(() => {});
    frames.set(JSON.stringify(next), fetched);
  }
}

const fetchFrame = latestOnly(async () => {
  const query = frameQuery();
  if (!query) return;
  foldingShown = folding.value;
  const rows = await (atHand.value.get(JSON.stringify(query)) ?? host.call("frame", query));
  const followsCycle = query.firstRow === "now";
  frame.value = { ...rows, followsCycle };
  if (!followsCycle) return;
  clearTimeout(lookAhead);
  lookAhead = window.setTimeout(fetchNeighbours, LOOK_AHEAD_MS, query);
});

const fetchDetail = latestOnly(async () => {
  const id = selection.value?.id;
  detail.value = id && position.value && (await host.call("detail", id, position.value));
});

refetchOn(fetchFrame, position, folding, unfolded, wanted);
refetchOn(fetchDetail, position, selection);

/** `column` is the one that was clicked in. */
export function select({ key, id }: Row, column?: string): void {
  selection.value = { key, id: id?.kind === "tools" ? { ...id, column } : id };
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
