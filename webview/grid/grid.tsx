/** The transcript beside each view. Rows have one height, so only those on screen need exist. */
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { formatCount } from "../../src/base/wording";
import type { Frame, Row } from "../../src/protocol";
import { ACCURACIES } from "../labels";
import { detail, select, selection, toggleFold, wanted } from "../state/frame";
import { columns, ready } from "../state/inspector";
import { CellView } from "./cell";
import { ColumnHead } from "./gauge";

const ROW_PIXELS = 26;
/** Rows are fetched in steps of this many, with as many again on each side of the screen. */
const MARGIN_ROWS = 20;
/** How many rows stay on screen below the call after a step. */
const ROWS_BELOW_NOW = 3;

export function Grid({ frame }: { frame: Frame & { followsCycle: boolean } }) {
  const scroller = useRef<HTMLDivElement>(null);
  const isPlaced = useRef(false);
  const body = useRef<HTMLDivElement>(null);
  const visibleRows = () =>
    ((scroller.current?.clientHeight ?? 0) - (body.current?.offsetTop ?? 0)) / ROW_PIXELS;

  const want = () => {
    const top = (scroller.current?.scrollTop ?? 0) / ROW_PIXELS;
    const firstRow = Math.max(Math.floor(top / MARGIN_ROWS) - 1, 0) * MARGIN_ROWS;
    const rowsWanted = (Math.ceil(visibleRows() / MARGIN_ROWS) + 3) * MARGIN_ROWS;
    if (firstRow !== wanted.value.firstRow || rowsWanted !== wanted.value.rowsWanted)
      wanted.value = { firstRow, rowsWanted };
  };

  useEffect(() => {
    const observer = new ResizeObserver(want);
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    if (!frame.followsCycle && isPlaced.current) return;
    isPlaced.current = true;
    scroller.current?.scrollTo({
      top: (frame.nowRow + ROWS_BELOW_NOW - visibleRows()) * ROW_PIXELS,
    });
  }, [frame]);

  const selectedAt = frame.rows.findIndex(({ key }) => key === selection.value?.key);

  const reveal = (offset: number) => {
    const row = frame.firstRow + offset;
    const top = (scroller.current?.scrollTop ?? 0) / ROW_PIXELS;
    scroller.current?.scrollTo({
      top: Math.min(Math.max(top, row + 1 - visibleRows()), row) * ROW_PIXELS,
    });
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
    } else if (event.key === "Enter" && current && !current.id) toggleFold(current);
    else if (event.key === "Escape") selection.value = null;
    else return;
    event.preventDefault();
  };

  return (
    <div
      ref={scroller}
      class="grid"
      role="grid"
      aria-label="The transcript beside each view"
      aria-rowcount={frame.rowCount + 1}
      aria-activedescendant={selectedAt >= 0 ? "selected-row" : undefined}
      data-cycle={frame.cycle}
      tabIndex={0}
      style={{ "--columns": frame.columns.length + 1, "--row-height": `${ROW_PIXELS}px` }}
      onScroll={want}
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
            nowRow={frame.nowRow}
            selected={offset === selectedAt}
          />
        ))}
      </div>
    </div>
  );
}

function Heads({ frame }: { frame: Frame }) {
  return (
    <div role="row" aria-rowindex={1} class="row heads">
      <div role="columnheader" class="gutter">
        <span>#</span>
        <span>cycle</span>
      </div>
      <div role="columnheader" class="head">
        <div class="head-line">
          <b>Full transcript</b>
          <span class="muted clip">never changed</span>
          <span class="total" title={`Tokens so far, ${ACCURACIES[frame.accuracy].meaning}`}>
            {ACCURACIES[frame.accuracy].sign}
            {formatCount(frame.tokensSoFar)}
          </span>
        </div>
        <div class="muted clip">
          {formatCount(frame.messagesSoFar)} of{" "}
          {formatCount(ready.value?.transcript.messageCount ?? 0)} messages so far
        </div>
      </div>
      {frame.columns.map((name, index) => {
        const column = columns.value.find((column) => column.name === name);
        return (
          column && (
            <ColumnHead
              key={name}
              column={column}
              gauge={frame.gauges[index] ?? null}
              cycle={frame.cycle}
            />
          )
        );
      })}
    </div>
  );
}

function RowView({
  row,
  at,
  nowRow,
  selected,
}: {
  row: Row;
  at: number;
  nowRow: number;
  selected: boolean;
}) {
  const foldIcon = row.id ? undefined : row.open ? "chevron-down" : "chevron-right";
  return (
    <div
      role="row"
      id={selected ? "selected-row" : undefined}
      aria-rowindex={at + 2}
      aria-selected={selected}
      class={`row ${row.id ? "" : "fold"} ${at === nowRow ? "now" : ""} ${at > nowRow ? "future" : ""}`}
      style={{ top: `${at * ROW_PIXELS}px` }}
      onClick={() => (row.id ? select(row) : toggleFold(row))}
    >
      <div role="rowheader" class="gutter">
        <span>{row.number}</span>
        {row.id && <span class="cycle-number">{row.cycle}</span>}
      </div>
      <CellView cell={row.transcript} foldIcon={foldIcon} />
      {row.cells.map((cell, column) => (
        <CellView key={column} cell={cell} />
      ))}
    </div>
  );
}
