import { useState } from "preact/hooks";
import { formatDollars, scaleFor } from "../../src/analysis/reports/spending";
import { CONTENTS, UNKNOWN, type SplitLine } from "../../src/analysis/spending/ledger";
import type { Overview } from "../../src/analysis/spending/overview";
import { moveAlong } from "./arrows";
import { isExpanded, split, toggle } from "./state";

const DAY_MS = 86_400_000;
/** A longer pause is drawn as this many days, so that it cannot crowd out the bars. */
const LONGEST_GAP = 7;

export function DayChart({ overview: { report, contentByDay } }: { overview: Overview }) {
  const days = report.by.day.filter(({ name }) => name !== UNKNOWN);
  const [focused, setFocused] = useState<string>();
  if (days.length < 2) return null;
  const scale = scaleFor(days);
  const stop = days.find(({ name }) => name === focused) ?? days.at(-1);
  const gapBefore = ({ name }: SplitLine, at: number) =>
    Math.min((Date.parse(name) - Date.parse(days[at - 1]?.name ?? name)) / DAY_MS - 1, LONGEST_GAP);

  return (
    <section aria-label="Cost by day">
      <div class="days" role="toolbar" aria-label="Days" onKeyDown={moveAlong}>
        {days.flatMap((day, at) => {
          const selector = { split: "day", name: day.name } as const;
          const label = `${day.name}: ${formatDollars(day.cost)}`;
          return [
            gapBefore(day, at) > 0 && <span key={at} style={{ flexGrow: gapBefore(day, at) }} />,
            <button
              key={day.name}
              type="button"
              title={label}
              aria-label={label}
              aria-pressed={isExpanded(selector)}
              tabIndex={day === stop ? 0 : -1}
              onFocus={() => setFocused(day.name)}
              onClick={() => {
                split.value = "day";
                toggle(selector);
              }}
            >
              <Stack height={scale(day)} contents={contentByDay[day.name] ?? []} />
            </button>,
          ];
        })}
      </div>
      <div class="axis muted">
        <span>{days[0]?.name}</span>
        <span>at most {formatDollars(Math.max(...days.map(({ cost }) => cost)))} a day</span>
        <span>{days.at(-1)?.name}</span>
      </div>
    </section>
  );
}

function Stack({ height, contents }: { height: number; contents: readonly SplitLine[] }) {
  const scale = scaleFor(contents);
  return (
    <span class="stack" style={{ height: `${height * 100}%` }}>
      {Object.entries(CONTENTS).map(([name, category]) => {
        const line = contents.find((each) => each.name === name);
        return (
          line && <span key={name} data-category={category} style={{ flexGrow: scale(line) }} />
        );
      })}
    </span>
  );
}
