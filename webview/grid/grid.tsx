/** The transcript beside each view. Rows have one height, so only those on screen need exist. */
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { formatCount } from "../../src/base/wording";
import {
  detail,
  openInEditor,
  beingRead,
  select,
  selection,
  toggleFold,
  wanted,
  type AimedFrame,
} from "../state/frame";
import { transcript } from "../state/inspector";
import { rowBeingRead } from "./reading";
import { Heads } from "./heads";
import { ROW_PIXELS, RowView } from "./row";

/** Rows are fetched in steps of this many, with as many again on each side of the screen. */
const MARGIN_ROWS = 10;
/** How many rows stay on screen below the call after a step. */
const ROWS_BELOW_NOW = 3;
const ROWS_ABOVE_CHANGE = 3;

export function Grid({ frame }: { frame: AimedFrame }) {
  const scroller = useRef<HTMLDivElement>(null);
  const isPlaced = useRef(false);
  /** The call is kept in sight while the grid changes size, until the user looks elsewhere. */
  const callRow = useRef<number | undefined>(undefined);
  const callTop = useRef(0);
  const [isScrolledSideways, setScrolledSideways] = useState(false);
  const body = useRef<HTMLDivElement>(null);
  const topRow = () => (scroller.current?.scrollTop ?? 0) / ROW_PIXELS;
  const scrollToRow = (row: number) => scroller.current?.scrollTo({ top: row * ROW_PIXELS });
  const visibleRows = () =>
    ((scroller.current?.clientHeight ?? 0) - (body.current?.offsetTop ?? 0)) / ROW_PIXELS;

  const want = () => {
    const firstRow = Math.max(Math.floor(topRow() / MARGIN_ROWS) - 1, 0) * MARGIN_ROWS;
    const rowsWanted = (Math.ceil(visibleRows() / MARGIN_ROWS) + 3) * MARGIN_ROWS;
    if (firstRow !== wanted.value.firstRow || rowsWanted !== wanted.value.rowsWanted)
      wanted.value = { firstRow, rowsWanted };
  };

  const showCall = () => {
    if (callRow.current === undefined || !scroller.current) return;
    scroller.current.scrollTop =
      Math.ceil(callRow.current + ROWS_BELOW_NOW - visibleRows()) * ROW_PIXELS;
    callTop.current = scroller.current.scrollTop;
  };
  const release = () => (callRow.current = undefined);

  useEffect(() => {
    const observer = new ResizeObserver(() => {
      showCall();
      want();
    });
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    const { aim, sought, nowRow } = frame;
    if (aim && sought) {
      release();
      const rowsDown =
        typeof aim === "object"
          ? (aim.rowsDown ?? Math.floor(visibleRows() / 3))
          : ROWS_ABOVE_CHANGE;
      scrollToRow(sought.row - rowsDown);
    } else if (aim || !isPlaced.current) {
      callRow.current = nowRow;
      showCall();
    }
    isPlaced.current = true;
  }, [frame]);

  const selectedAt = frame.rows.findIndex(({ key }) => key === selection.value?.key);

  const noteReading = () => {
    const top = topRow();
    beingRead.value = rowBeingRead(frame, selectedAt, top, top + visibleRows());
  };
  useLayoutEffect(noteReading, [frame, selectedAt]);

  const reveal = (offset: number) => {
    release();
    const row = frame.firstRow + offset;
    scrollToRow(Math.min(Math.max(topRow(), row + 1 - visibleRows()), row));
  };

  // Opening the details takes room from the grid, which must not hide the row just chosen.
  useEffect(() => {
    if (selectedAt >= 0) reveal(selectedAt);
  }, [selection.value, detail.value === undefined]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.target !== event.currentTarget) return;
    const page = Math.min(Math.floor(visibleRows()), MARGIN_ROWS);
    const move = new Map([
      ["ArrowUp", -1],
      ["ArrowDown", 1],
      ["PageUp", -page],
      ["PageDown", page],
    ]).get(event.key);
    const current = frame.rows[selectedAt];
    if (move) {
      const from = selectedAt >= 0 ? selectedAt + move : frame.nowRow - frame.firstRow - 1;
      const row = frame.rows[Math.max(Math.min(from, frame.rows.length - 1), 0)];
      if (row) select(row);
    } else if (event.key === "Enter" && current?.id) openInEditor(current.id);
    else if (event.key === "Enter" && current) toggleFold(current);
    else return;
    event.preventDefault();
  };

  return (
    <div
      ref={scroller}
      class={`grid ${isScrolledSideways ? "scrolled" : ""}`}
      role="grid"
      aria-label="The transcript beside each view"
      aria-rowcount={frame.rowCount + 1}
      aria-activedescendant={selectedAt >= 0 ? "selected-row" : undefined}
      data-cycle={frame.cycle}
      tabIndex={0}
      style={{
        "--columns": frame.columns.length + 1,
        "--gutter": `${2 * formatCount(transcript.value?.messageCount ?? 0).length + 3}ch`,
        "--row-height": `${ROW_PIXELS}px`,
      }}
      onScroll={({ currentTarget }) => {
        if (currentTarget.scrollTop !== callTop.current) release();
        setScrolledSideways(currentTarget.scrollLeft > 0);
        want();
        noteReading();
      }}
      onKeyDown={onKeyDown}
    >
      <Heads frame={frame} />
      <div
        ref={body}
        class="rows"
        role="rowgroup"
        style={{ height: `${frame.rowCount * ROW_PIXELS}px` }}
      >
        {frame.rows.map((row, offset) => (
          <RowView
            key={row.key}
            row={row}
            at={frame.firstRow + offset}
            isNow={frame.firstRow + offset === frame.nowRow}
            columns={frame.columns}
            selected={offset === selectedAt}
          />
        ))}
      </div>
    </div>
  );
}
