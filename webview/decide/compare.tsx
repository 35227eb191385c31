import type { Comparison } from "../../src/analysis/costs";
import { formatCost, formatCount, formatShare } from "../../src/base/wording";
import type { Column } from "../../src/protocol";
import { IconButton, Link } from "../controls";
import { chosenScope, editPolicy } from "../policy/draft";
import { columns, focusColumn, labelOf, shownColumns } from "../state/inspector";
import { review } from "../state/review";
import { Tune } from "./tune";

const FIGURES: [string, (figures: Comparison) => string][] = [
  ["Peak", ({ peakTokens }) => formatCount(peakTokens)],
  ["Tokens sent", ({ tokensSent }) => formatCount(tokensSent)],
  ["From cache", ({ cacheShare }) => (cacheShare === null ? "unknown" : formatShare(cacheShare))],
  ["Simulated cost", ({ cost }) => formatCost(cost)],
  ["Bursts", ({ bursts }) => formatCount(bursts)],
  ["Lost then needed", ({ lostThenNeeded }) => formatCount(lostThenNeeded)],
];

/** The copy becomes what the panel edits, so that the next tweak is a comparison. */
function duplicate({ name, agent, kind }: Column): void {
  let copy = `${name}, what if`;
  for (let count = 2; columns.value.some((column) => column.name === copy); count++)
    copy = `${name}, what if ${count}`;
  editPolicy([
    {
      path: ["agents", copy],
      value: kind === "recorded" ? { replays: agent, extends: "recorded" } : { replays: name },
    },
  ]);
  chosenScope.value = copy;
}

export function CompareTab() {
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
          {shownColumns.value.map((column) => {
            const figures = review.value?.comparisons.find(({ name }) => name === column.name);
            return (
              <tr key={column.name}>
                <th>
                  <Link onClick={() => focusColumn(column.name)}>{labelOf(column.name)}</Link>{" "}
                  <span class="muted">{column.accuracy}</span>
                </th>
                {FIGURES.map(([title, format]) => (
                  <td key={title}>{figures ? format(figures) : "…"}</td>
                ))}
                <td>
                  <IconButton
                    icon="git-branch"
                    label={`Duplicate ${column.name} as a what-if`}
                    onClick={() => duplicate(column)}
                  />
                  {column.kind === "what-if" && (
                    <IconButton
                      icon="close"
                      label={`Remove ${column.name}`}
                      onClick={() => editPolicy([{ path: ["agents", column.name] }])}
                    />
                  )}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
      <Tune />
    </div>
  );
}
