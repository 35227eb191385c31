/** Keeps the rows on screen and the selected row's detail in step with everything they depend on. */
import { batch, computed, signal } from "@preact/signals";
import { latestOnly } from "../../src/base/latest-only";
import type { Detail, Frame, FrameQuery, Position, Row, RowId } from "../../src/inspector/protocol";
import type { Anchor } from "../grid/reading";
import { act, host } from "../host";
import { focusColumn, ready, shownNames, transcript } from "./inspector";
import { kept, keptForRun } from "./kept";
import { tab } from "./layout";
import { afterPaint, refetchOn } from "./refetch";
import { found } from "./search";
import { cycle, isFollowing, visited } from "./stepping";

export const folding = kept("folding", true);
const unfolded = keptForRun<string[]>("unfolded", []);
export const selection = keptForRun<{ key: string; id?: RowId } | null>("selection", null);

/** The rows that the grid wants, with a margin for scrolling. */
export const wanted = signal({ firstRow: 0, rowsWanted: 60 });

/** The message that a link has asked for, until it is on screen. */
const sought = signal<Anchor>();
/** Where the user is reading, if that is somewhere else than at the call. */
export const beingRead = signal<Anchor | "folds">();

/** `aim` is what the grid should scroll to. */
export type AimedFrame = Frame & { aim?: "now" | "change" | Anchor };
export const frame = signal<AimedFrame>();
/** The first rows have been painted, so what can wait for them may be drawn. */
export const hasRows = signal(false);
export const detail = signal<Detail>();

const position = computed<Position | undefined>(
  () => transcript.value && { cycle: cycle.value, columns: shownNames.value },
);

/** Long enough for a step to be painted, and shorter than a key's repeat. */
const LOOK_AHEAD_MS = 20;
/** The most rows that can come before the first message. */
const PREAMBLE_ROWS = 3;

let foldingShown = folding.peek();
let wasFollowing = false;
let lookAhead: number | undefined;

const searched = computed(() => found.value?.text);

/** A step scrolls to the call. A change of policy does not, nor does a new cycle while a row is being read. */
function aim(): AimedFrame["aim"] {
  if (sought.value) return sought.value;
  const { cycle: cycleShown, columns = [] } = frame.value ?? {};
  const hasJustBeenCounted = columns.length === 0 && shownNames.value.length > 0;
  if (folding.value !== foldingShown || hasJustBeenCounted) return "now";
  if (cycle.value === cycleShown) return undefined;
  if (cycle.value === visited.value) return "change";
  const read = wasFollowing && isFollowing.value ? beingRead.value : undefined;
  return read === "folds" ? undefined : (read ?? "now");
}

/** What the grid needs now. */
export function frameQuery(target = aim()): FrameQuery | undefined {
  const { firstRow, rowsWanted } = wanted.value;
  return (
    position.value && {
      ...position.value,
      unfolded: folding.value ? unfolded.value : "all",
      firstRow: typeof target === "object" ? { message: target.message } : (target ?? firstRow),
      rowsWanted,
      search: searched.value,
    }
  );
}

/** Frames that hold for the current state, by their queries. */
const atHand = computed(() => {
  const { query, frame } = ready.value?.preview.onScreen ?? {};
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

/** A row that is as it was keeps its identity, and so is not rendered again. */
function reusing(shown: readonly Row[], rows: readonly Row[]): Row[] {
  const byKey = new Map(shown.map((row) => [row.key, row]));
  return rows.map((row) => {
    const before = byKey.get(row.key);
    return before && JSON.stringify(before) === JSON.stringify(row) ? before : row;
  });
}

const fetchFrame = latestOnly(async () => {
  const target = aim();
  const query = frameQuery(target);
  if (!query) return;
  [foldingShown, wasFollowing] = [folding.value, isFollowing.value];
  const answer = atHand.value.get(JSON.stringify(query)) ?? host.call("frame", query);
  // A frame that came with the preview is rendered in the same pass.
  const rows = answer instanceof Promise ? await answer : answer;
  batch(() => {
    frame.value = { ...rows, rows: reusing(frame.value?.rows ?? [], rows.rows), aim: target };
    if (!rows.sought && typeof target !== "object") return;
    if (sought.value === target) sought.value = undefined;
    if (rows.sought?.opened) unfolded.value = [...unfolded.value, ...rows.sought.opened];
    wanted.value = { ...wanted.value, firstRow: rows.firstRow };
  });
  if (!hasRows.value) void afterPaint().then(() => (hasRows.value = true));
  if (target !== "now") return;
  clearTimeout(lookAhead);
  lookAhead = window.setTimeout(fetchNeighbours, LOOK_AHEAD_MS, query);
});

const fetchDetail = latestOnly(async () => {
  const id = selection.value?.id;
  // A log that was rewritten may have become shorter.
  const isGone = id?.kind === "message" && id.index >= (transcript.value?.messageCount ?? 0);
  detail.value =
    id && !isGone && position.value ? await host.call("detail", id, position.value) : undefined;
});

refetchOn(fetchFrame, position, folding, unfolded, wanted, sought, searched);
refetchOn(fetchDetail, position, selection);

/** `column` is the one that was clicked in. */
export function select({ key, id }: Row, column?: string): void {
  selection.value = { key, id: id?.kind === "tools" ? { ...id, column } : id };
}

/** Where every link to a message leads: it is selected, its fold opens, and its column shows. */
export function showMessage(index: number, column?: string): void {
  batch(() => {
    tab.value = "Views";
    if (column !== undefined) focusColumn(column);
    selection.value = { key: `message:${index}`, id: { kind: "message", index } };
    sought.value = { message: index };
  });
}

/** Like `showMessage`, for any row. Those that are no message stand at the top, or where a summary does. */
export function showRow(id: RowId, column: string): void {
  if (id.kind === "message") return showMessage(id.index, column);
  batch(() => {
    tab.value = "Views";
    focusColumn(column);
    selection.value = { key: id.kind === "summary" ? `summary:${column}` : id.kind, id };
    sought.value = { message: 0, rowsDown: PREAMBLE_ROWS };
  });
}

export const selectedMessage = computed(() =>
  selection.value?.id?.kind === "message" ? selection.value.id.index : undefined,
);

export function closeDetails(): void {
  // The focus would otherwise be lost with the pane.
  if (document.activeElement?.closest(".detail"))
    document.querySelector<HTMLElement>(".grid")?.focus();
  selection.value = null;
}

export function openInEditor(id: RowId): void {
  if (position.value) act("showText", id, position.value);
}

export function toggleFold({ key, open }: Row): void {
  unfolded.value = open
    ? unfolded.value.filter((other) => other !== key)
    : [...unfolded.value, key];
}
