/** What fills the focused column's view at this cycle. */
import "./contents.css";
import { useLayoutEffect } from "preact/hooks";
import { formatCount } from "../../src/base/wording";
import type { Column } from "../../src/inspector/protocol";
import { Link } from "../controls";
import { ACCURACIES, formatTokens } from "../labels";
import { columns, focusColumn, labelOf, shownNames } from "../state/inspector";
import { cycle } from "../state/stepping";
import { Ranking } from "./ranking";
import { contents, followContents, opened } from "./state";
import { Treemap } from "./treemap";

export function ContentsTab({ column }: { column: Column }) {
  useLayoutEffect(followContents, [column.name, columns.value, cycle.value, opened.value]);
  const shown = contents.value;
  if (!shown) return null;
  const { meaning } = ACCURACIES[shown.accuracy];
  return (
    <div class="contents" data-cycle={shown.cycle} aria-busy={!shown.isAppraised}>
      <p class="contents-heading">
        <span role="note">
          <b>{labelOf(shown.column)}</b>{" "}
          {shown.cycle === undefined ? (
            "has made no call yet."
          ) : (
            <>
              is sent <b title={meaning}>{formatTokens(shown.tokens, shown.accuracy)}</b> tokens at
              cycle {formatCount(shown.cycle)}.
            </>
          )}
        </span>
        {shownNames.value
          .filter((name) => name !== column.name)
          .map((name) => (
            <Link key={name} onClick={() => focusColumn(name)}>
              Show {labelOf(name)}
            </Link>
          ))}
      </p>
      {shown.lines.length > 0 && (
        <div class="contents-body">
          <Treemap contents={shown} />
          <Ranking contents={shown} column={column} />
        </div>
      )}
    </div>
  );
}
