import { kindsOf } from "../src/analysis/findings/kinds";
import { ContentsTab } from "./contents/tab";
import { IconButton, Link } from "./controls";
import { CompareTab } from "./decide/compare";
import { FindingsTab } from "./decide/findings";
import { DetailPane } from "./detail";
import { Grid } from "./grid/grid";
import { reportFailure } from "./host";
import { SearchBox } from "./search";
import { folding, frame } from "./state/frame";
import { chooseColumns, columns, focusedColumn, ready, shownColumns } from "./state/inspector";
import { TABS, tab } from "./state/layout";
import { review } from "./state/review";
import { ToolsTab } from "./tools/tab";

export function TabBar() {
  const kinds = kindsOf(review.value?.findings ?? [], []);
  const faults = kinds.filter(({ severity }) => severity !== "info").length;
  return (
    <div class="tab-bar">
      <div class="tabs" role="tablist">
        {TABS.map((name) => (
          <button
            key={name}
            type="button"
            role="tab"
            aria-selected={tab.value === name}
            onClick={() => (tab.value = name)}
          >
            {name} {name === "Findings" && faults > 0 && <span class="badge">{faults}</span>}
          </button>
        ))}
      </div>
      <SearchBox />
      {columns.value.length > 1 && (
        <Link onClick={() => void chooseColumns().catch(reportFailure)}>
          Columns: {shownColumns.value.length} of {columns.value.length}
        </Link>
      )}
      <IconButton
        icon="fold"
        label="Fold long runs of like rows"
        pressed={folding.value}
        onClick={() => (folding.value = !folding.value)}
      />
    </div>
  );
}

/** A component of its own, so that a step does not render the whole page again. */
export function TabContent() {
  const column = focusedColumn.value;
  const preview = ready.value?.preview;
  const name = preview ? tab.value : "Views";
  if (name === "Contents") return column && <ContentsTab column={column} />;
  if (name === "Findings") return <FindingsTab />;
  if (name === "Compare") return preview && <CompareTab preview={preview} />;
  if (name === "Tools") return preview && column && <ToolsTab column={column} preview={preview} />;
  return (
    <>
      {frame.value && <Grid frame={frame.value} />}
      <DetailPane />
    </>
  );
}
