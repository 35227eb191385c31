import { sumOf } from "../../src/base/collections";
import type { Comparison } from "../../src/analysis/reports/comparison";
import { formatCost, formatCount, formatShare, plural } from "../../src/base/wording";
import { totalOf, type Cost } from "../../src/base/cost";
import type { Column, Preview } from "../../src/inspector/protocol";
import { IconButton, Link } from "../controls";
import { reportFailure } from "../host";
import { chosenScope, editPolicy } from "../policy/draft";
import { duplication, removal } from "../policy/targets";
import { accountOf } from "../state/books";
import { chooseColumns, focusColumn, labelOf, shownColumns } from "../state/inspector";
import { review } from "../state/review";
import { Tune } from "./tune";

type Compared = Comparison & { recordedCost: Cost };

const sum = (
  all: Compared[],
  key: "tokensSent" | "bursts" | "lostThenNeeded" | "edits" | "blindEdits",
) => sumOf(all, (figures) => figures[key]);

function describeCacheShare(all: Compared[]): string {
  const read = totalOf(
    all.map(({ cacheShare, tokensSent }) => cacheShare && cacheShare * tokensSent),
  );
  return read === null ? "unknown" : formatShare(read / sum(all, "tokensSent"));
}

function describeRecordedCost(all: Compared[]): string {
  const cost = totalOf(all.map(({ recordedCost }) => recordedCost));
  return cost === null ? "–" : formatCost(cost);
}

/** Each for one column, or for several together. */
const FIGURES: [string, (all: Compared[]) => string][] = [
  ["Peak", (all) => formatCount(Math.max(...all.map(({ peakTokens }) => peakTokens)))],
  ["Tokens sent", (all) => formatCount(sum(all, "tokensSent"))],
  ["From cache", describeCacheShare],
  ["Simulated cost", (all) => formatCost(totalOf(all.map(({ cost }) => cost)))],
  ["Recorded cost", describeRecordedCost],
  ["Bursts", (all) => formatCount(sum(all, "bursts"))],
  [
    "Blind edits",
    (all) => `${formatCount(sum(all, "blindEdits"))} of ${formatCount(sum(all, "edits"))}`,
  ],
  ["Lost then needed", (all) => formatCount(sum(all, "lostThenNeeded"))],
];

/** The copy becomes what the panel edits, so that the next tweak is a comparison. */
function duplicate(column: Column, preview: Preview): void {
  const { name, change } = duplication(column, preview);
  editPolicy([change]);
  chosenScope.value = name;
}

export function CompareTab({ preview }: { preview: Preview }) {
  const agents = preview.columns.filter(({ kind }) => kind === "agent");
  const records = preview.columns.filter(({ kind }) => kind === "recorded");
  const hidden = agents.filter((column) => !shownColumns.value.includes(column));
  const all = `All ${plural(agents.length, "agent")}`;
  return (
    <div class="sheet">
      <table aria-label="Columns compared">
        <thead>
          <tr>
            <th>Column</th>
            {FIGURES.map(([title]) => (
              <th key={title}>{title}</th>
            ))}
            <td />
          </tr>
        </thead>
        <tbody>
          {shownColumns.value.map((column) => (
            <tr key={column.name}>
              <th>
                <Link onClick={() => focusColumn(column.name)}>{labelOf(column.name)}</Link>{" "}
                <span class="muted">{column.accuracy}</span>
              </th>
              <FigureCells columns={[column]} />
              <td>
                <IconButton
                  icon="git-branch"
                  label={`Duplicate ${column.name} as a what-if`}
                  onClick={() => duplicate(column, preview)}
                />
                {column.kind === "what-if" && (
                  <IconButton
                    icon="close"
                    label={`Remove ${column.name}`}
                    onClick={() => editPolicy(removal(column, preview))}
                  />
                )}
              </td>
            </tr>
          ))}
        </tbody>
        <tfoot>
          {hidden.length > 0 && (
            <tr>
              <th>
                <Link onClick={() => void chooseColumns().catch(reportFailure)}>
                  {plural(hidden.length, "hidden agent")}
                </Link>{" "}
                under the policy
              </th>
              <FigureCells columns={hidden} />
            </tr>
          )}
          {agents.length > 1 && (
            <tr>
              <th>{all} under the policy</th>
              <FigureCells columns={agents} />
            </tr>
          )}
          {agents.length > 1 && records.length === agents.length && (
            <tr>
              <th>{all} as recorded</th>
              <FigureCells columns={records} />
            </tr>
          )}
        </tfoot>
      </table>
      <Tune preview={preview} />
    </div>
  );
}

function FigureCells({ columns }: { columns: Column[] }) {
  const all = columns.flatMap((column) => {
    const figures = review.value?.comparisons.find(({ name }) => name === column.name);
    // What the run cost says nothing of a what-if.
    const recordedCost = column.showsRecord
      ? (accountOf(column.name)?.costs.recordedCost ?? null)
      : null;
    return figures ? [{ ...figures, recordedCost }] : [];
  });
  return FIGURES.map(([title, format]) => (
    <td key={title}>{all.length === columns.length ? format(all) : "…"}</td>
  ));
}
