/** Ranks the focused column's tools by what they cost, and writes rules for them. */
import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { ToolLine, ToolReport, ToolTokens } from "../../src/analysis/reports/tool-report";
import { latestOnly } from "../../src/base/latest-only";
import { formatCost, formatCount, formatShare } from "../../src/base/wording";
import { isManaged } from "../../src/policy/strategies";
import type { Column, Preview } from "../../src/inspector/protocol";
import { editableFor } from "../columns";
import { Link } from "../controls";
import { host, reportFailure } from "../host";
import { Notice } from "../notices";
import { editColumn } from "../policy/draft";
import { focusColumn, focusedColumn, labelOf } from "../state/inspector";
import { kept } from "../state/kept";
import { RuleEditor } from "./rule-editor";

const report = signal<ToolReport & { column: string }>();
const chosen = kept("tool", "");

const fetchReport = latestOnly(async () => {
  const column = focusedColumn.value?.name;
  if (column !== undefined) report.value = { ...(await host.call("tools", column)), column };
});

const COLUMNS: [keyof ToolTokens, string][] = [
  ["definition", "Definition"],
  ["arguments", "Arguments"],
  ["results", "Results"],
  ["sent", "Sent over the run"],
];

export function ToolsTab({ column, preview }: { column: Column; preview: Preview }) {
  useEffect(() => void fetchReport().catch(reportFailure), [column]);
  if (report.value?.column !== column.name) return null;
  const takesRules = isManaged(column.settings);
  const { tools, traffic, isSimulated, suggestions, unmatched } = report.value;
  const tool = tools.find(({ name }) => name === chosen.value) ?? tools[0];
  if (!tool) return <p class="sheet muted">{column.name} has no tools.</p>;
  return (
    <div class="sheet tools">
      <section aria-label="Tools by cost">
        <p role="note">
          Arguments and results of <b>{labelOf(column.name)}</b>, each counted once:{" "}
          <Change before={formatCount(traffic.before)} after={formatCount(traffic.after)} /> tokens
          ({column.accuracy})
          {traffic.after < traffic.before &&
            `, ${formatShare(1 - traffic.after / traffic.before)} saved`}
          .
        </p>
        <table>
          <thead>
            <tr>
              <th>Tool</th>
              <th>Calls</th>
              {COLUMNS.map(([key, title]) => (
                <th key={key}>{title}</th>
              ))}
              <th title="What sending all that cost, with the cache">
                Input cost, {isSimulated ? "simulated" : "from usage"}
              </th>
            </tr>
          </thead>
          <tbody>
            {tools.map((line) => (
              <ToolRow key={line.name} line={line} isChosen={line === tool} />
            ))}
          </tbody>
        </table>
        {unmatched.map((rule) => (
          <Notice key={rule} level="warning">
            {rule}
          </Notice>
        ))}
        {suggestions.length > 0 && <h2>Suggestions, from this run alone</h2>}
        {suggestions.map(({ message, edit }) => (
          <p key={message}>
            {message}{" "}
            {edit && takesRules && <Link onClick={() => editColumn(column, [edit])}>Preview</Link>}
          </p>
        ))}
      </section>
      {takesRules ? (
        <RuleEditor tool={tool} column={column} preview={preview} />
      ) : (
        <NoRules column={column} preview={preview} />
      )}
    </div>
  );
}

function NoRules({ column, preview }: { column: Column; preview: Preview }) {
  const { name } = editableFor(column, preview.columns) ?? column;
  return (
    <p>
      {column.kind === "recorded" ? (
        <>
          This column is what happened, so no rule changes it.{" "}
          <Link onClick={() => focusColumn(name)}>Try rules in {labelOf(name)}</Link>
        </>
      ) : (
        "This column's strategy sends tools as they are. Choose another in the panel to try rules."
      )}
    </p>
  );
}

function ToolRow({
  line: { name, calls, before, after },
  isChosen,
}: {
  line: ToolLine;
  isChosen: boolean;
}) {
  return (
    <tr class={isChosen ? "chosen" : undefined} onClick={() => (chosen.value = name)}>
      <th>
        <button type="button" aria-pressed={isChosen}>
          {name}
        </button>
      </th>
      <td>{formatCount(calls)}</td>
      {COLUMNS.map(([key]) => (
        <td key={key}>
          {key === "definition" && before[key] === 0 ? (
            <span title="The log does not hold it">–</span>
          ) : (
            <Change before={formatCount(before[key])} after={formatCount(after[key])} />
          )}
        </td>
      ))}
      <td>
        <Change before={formatCost(before.cost)} after={formatCost(after.cost)} />
      </td>
    </tr>
  );
}

function Change({ before, after }: { before: string; after: string }) {
  return (
    <>
      {before !== after && <s class="muted">{before}</s>} {after}
    </>
  );
}
