import { DetailPane } from "./detail";
import { Grid } from "./grid/grid";
import { frame } from "./state/frame";
import { focusedColumn } from "./state/inspector";
import { TABS, tab } from "./state/tab";
import { ToolsTab } from "./tools/tab";

export function TabBar() {
  return (
    <div class="tabs" role="tablist">
      {TABS.map((name) => (
        <button
          key={name}
          type="button"
          role="tab"
          aria-selected={tab.value === name}
          onClick={() => (tab.value = name)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}

/** On its own, so that a step does not render the whole page again. */
export function TabContent() {
  const column = focusedColumn.value;
  if (tab.value === "Tools") return column ? <ToolsTab column={column} /> : null;
  return (
    <>
      {frame.value && <Grid frame={frame.value} />}
      <DetailPane />
    </>
  );
}
