import {
  FIGURE_NAMES,
  formatDollars,
  labelOf,
  scaleFor,
  shareOfTotal,
  SPLIT_NAMES,
  SPLITS_SHOWN,
} from "../../src/analysis/reports/spending";
import { CONTENTS, type ContentKind, type SplitLine } from "../../src/analysis/spending/ledger";
import type { Report, Split } from "../../src/analysis/spending/report";
import { formatShort } from "../../src/base/wording";
import { moveAlong } from "./arrows";
import { LineButton, Runs, useSome } from "./runs";
import { splitPath } from "../../src/base/paths";
import { isExpanded, split } from "./state";

const FIRST_LINES = 12;

const HINTS: Partial<Record<Split, string>> = {
  content: "Each piece is charged for every call that carried it, cached or not.",
  tool: "What it cost to carry each tool's calls and results.",
  mcpServer: "What it cost to carry each server's definitions, calls and results.",
  file: "What it cost to carry the calls that named each file, and their results.",
  cacheMiss: "What was paid beyond the cached price, because…",
};

export function Splits({ report }: { report: Report }) {
  const offered = SPLITS_SHOWN.filter((each) => report.by[each].length > 0);
  const shown = offered.includes(split.value) ? split.value : "run";
  return (
    <section aria-label="Where it went">
      <div class="heading">
        <span class="muted">By</span>
        <div
          class="tabs"
          role="tablist"
          aria-label="Split by"
          onKeyDown={(event) => moveAlong(event)?.click()}
        >
          {offered.map((each) => (
            <button
              key={each}
              type="button"
              role="tab"
              aria-selected={each === shown}
              tabIndex={each === shown ? 0 : -1}
              onClick={() => (split.value = each)}
            >
              {SPLIT_NAMES[each]}
            </button>
          ))}
        </div>
      </div>
      <div key={shown} role="tabpanel" aria-label={`By ${SPLIT_NAMES[shown]}`}>
        {HINTS[shown] && <p class="muted">{HINTS[shown]}</p>}
        {shown === "run" ? (
          <Runs selector={{ split: shown }} first={FIRST_LINES} />
        ) : (
          <Lines report={report} by={shown} />
        )}
      </div>
    </section>
  );
}

function Lines({ report, by }: { report: Report; by: Split }) {
  const all = by === "day" ? report.by.day.toReversed() : report.by[by];
  const chosen = all.findIndex(({ name }) => isExpanded({ split: by, name }));
  const [lines, more] = useSome(all, Math.max(FIRST_LINES, chosen + 1));
  const scale = scaleFor(all);
  return (
    <ul>
      <li class="line muted">
        {FIGURE_NAMES.map((name, at) => (
          <span key={name} style={{ gridColumn: at - FIGURE_NAMES.length - 1 }}>
            {name}
          </span>
        ))}
      </li>
      {lines.map((line) => {
        const selector = { split: by, name: line.name };
        const category = by === "content" ? CONTENTS[line.name as ContentKind] : "assistant";
        return (
          <li key={line.name}>
            <LineButton selector={selector}>
              <Label by={by} line={line} />
              <span
                class="bar"
                data-category={category}
                style={{ width: `${scale(line) * 100}%` }}
              />
              <span>{formatDollars(line.cost)}</span>
              <span class="muted">{shareOfTotal(line.cost, report)}</span>
              <span class="muted">{formatShort(line.tokens)}</span>
            </LineButton>
            {isExpanded(selector) && <Runs selector={selector} />}
          </li>
        );
      })}
      {more}
    </ul>
  );
}

function Label({ by, line }: { by: Split; line: SplitLine }) {
  const label = labelOf(by, line);
  const [folder, name] = by === "file" || by === "project" ? splitPath(label) : ["", label];
  return (
    <span class="label" title={label}>
      <span class="clip">{name}</span>{" "}
      <span class="folder clip muted">
        <bdi>{folder}</bdi>
      </span>
    </span>
  );
}
