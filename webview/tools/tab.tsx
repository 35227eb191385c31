/** Ranks the focused column's tools by what they cost, and writes rules for them. */
import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { ToolLine, ToolReport, ToolTokens } from "../../src/analysis/tool-report";
import { latestOnly } from "../../src/base/latest-only";
import { formatCount, formatShare } from "../../src/base/wording";
import type { Column } from "../../src/protocol";
import { Link } from "../controls";
import { host, reportFailure } from "../host";
import { Notice } from "../notices";
import { editFor } from "../policy/draft";
import { focusedColumn } from "../state/inspector";
import { kept } from "../state/kept";
import { RuleEditor } from "./rule-editor";

const report = signal<ToolReport>();
const chosen = kept("tool", "");

const fetchReport = latestOnly(async () => {
  if (focusedColumn.value) report.value = await host.call("tools", focusedColumn.value.name);
});

const COLUMNS: [keyof ToolTokens, string][] = [
  ["definition", "Definition"],
  ["arguments", "Arguments"],
  ["results", "Results"],
  ["sent", "Sent over the run"],
];

export function ToolsTab({ column }: { column: Column }) {
  useEffect(() => void fetchReport().catch(reportFailure), [column]);
  if (!report.value) return null;
  const { tools, traffic, suggestions, unmatched } = report.value;
  const tool = tools.find(({ name }) => name === chosen.value) ?? tools[0];
  if (!tool) return <p class="sheet muted">{column.name} has no tools.</p>;
  return (
    <div class="sheet tools">
      <section aria-label="Tools by cost">
        <p role="note">
          Arguments and results of <b>{column.name}</b>, each counted once:{" "}
          <Change before={traffic.before} after={traffic.after} /> tokens ({column.accuracy})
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
            {message} {edit && <Link onClick={() => editFor(column, [edit])}>Preview</Link>}
          </p>
        ))}
      </section>
      <RuleEditor tool={tool} column={column} />
    </div>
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
          <Change before={before[key]} after={after[key]} />
        </td>
      ))}
    </tr>
  );
}

function Change({ before, after }: { before: number; after: number }) {
  return (
    <>
      {before !== after && <s class="muted">{formatCount(before)}</s>} {formatCount(after)}
    </>
  );
}
