import { useMemo } from "preact/hooks";
import { describeLoss } from "../../src/analysis/findings/lost";
import { formatCount } from "../../src/base/wording";
import type { Cell, Row } from "../../src/inspector/protocol";
import { Icon } from "../controls";
import { FATES, isQuiet } from "../labels";
import { openInEditor, select, toggleFold } from "../state/frame";
import { lossAt, review } from "../state/review";

export const ROW_PIXELS = 22;

interface RowProps {
  row: Row;
  /** Its place among all rows. */
  at: number;
  /** Whether this is the first row after the call. */
  isNow: boolean;
  columns: readonly string[];
  selected: boolean;
}

export function RowView(props: RowProps) {
  const { row, at, isNow, columns, selected } = props;
  return useMemo(() => draw(props), [row, at, isNow, columns.join(), selected, review.value]);
}

function draw({ row, at, isNow, columns, selected }: RowProps) {
  const foldIcon = row.id ? undefined : row.open ? "chevron-down" : "chevron-right";
  return (
    <div
      role="row"
      id={selected ? "selected-row" : undefined}
      aria-rowindex={at + 2}
      aria-selected={selected}
      class={`row ${row.id ? "" : "fold"} ${isNow ? "now" : row.isLater ? "future" : ""}`}
      style={{ top: `${at * ROW_PIXELS}px`, "--depth": row.depth ?? 0 }}
      onClick={(event) => (row.id ? select(row, columnAt(event)) : toggleFold(row))}
      onDblClick={() => row.id && openInEditor(row.id)}
    >
      <div
        role="rowheader"
        class="gutter"
        title={row.cycle ? `The reply of cycle ${formatCount(row.cycle)}` : undefined}
      >
        {row.number}
      </div>
      <CellView cell={row.transcript} icon={foldIcon} />
      {row.cells.map((cell, column) => (
        <CellView key={column} column={columns[column]} {...flagged(cell, row, columns[column])} />
      ))}
    </div>
  );
}

const columnAt = ({ target }: Event) =>
  (target as Element).closest<HTMLElement>("[data-column]")?.dataset.column;

/** The reply to a view says so if it needed something that the view had lost. */
function flagged(cell: Cell, { id }: Row, column: string | undefined) {
  const loss = cell.fate === "reply" && id?.kind === "message" && lossAt(column, id.index + 1);
  return loss ? { cell: { ...cell, text: describeLoss(loss) }, icon: "warning" } : { cell };
}

interface CellProps {
  cell: Cell;
  column?: string;
  /** Shown before the text. A fate's icon goes after the text, so that texts line up. */
  icon?: string;
}

function CellView({ cell, column, icon }: CellProps) {
  const { fate, category, subject, speaker, label, text, aside, edit, failed } = cell;
  const { tokens, wasTokens, changed, matches } = cell;
  const { name: fateName, icon: fateIcon } = FATES[fate];
  const isResult = subject === "result" || subject === "rewrite";
  const words = [speaker && `${speaker}:`, label, text, aside].filter(Boolean).join(" ");
  const marks = [
    changed && "changed",
    matches && "match",
    failed && "failed",
    isQuiet(subject) && "quiet",
  ];
  return (
    <div
      role="gridcell"
      class={["cell", fate, ...marks].filter(Boolean).join(" ")}
      data-column={column}
      data-category={category}
      title={fate === "kept" || !words ? words : `${words}\n(${fateName})`}
    >
      {(icon ?? isResult) && <Icon name={icon ?? "indent"} />}
      {speaker && <span class="speaker">{speaker}</span>}
      <span class="gist">
        {label && fate !== "trimmed" && <span class="label">{label} </span>}
        {fate === "trimmed" ? fateName : text}
        {aside && <span class="aside"> {aside}</span>}
      </span>
      {edit && edit.added > 0 && <span class="added-lines">+{formatCount(edit.added)}</span>}
      {edit && edit.removed > 0 && <span class="removed-lines">−{formatCount(edit.removed)}</span>}
      {matches ? <mark>{matches > 1 ? `${formatCount(matches)} matches` : "match"}</mark> : null}
      {changed && <span class="badge">now</span>}
      {fateIcon && !icon && !changed && <Icon name={fateIcon} />}
      {wasTokens !== undefined && <s class="tokens was">{formatCount(wasTokens)}</s>}
      {tokens !== undefined && <span class="tokens">{formatCount(tokens)}</span>}
    </div>
  );
}
