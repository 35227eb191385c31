import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { computed, useSignalEffect } from "@preact/signals";
import type { Chart, Column } from "../../src/inspector/protocol";
import { Link } from "../controls";
import { SearchAnswers } from "../search";
import { books, chartOf } from "../state/books";
import { tab } from "../state/tab";
import { focusedColumn } from "../state/inspector";
import { found } from "../state/search";
import { cycle, goTo } from "../state/stepping";
import { zoom } from "../state/zoom";
import { describeTotals, Legend } from "./legend";
import { Outlook } from "./outlook";
import { palette } from "./palette";
import { Plot } from "./plot";
import { Tooltip } from "./tooltip";

const focusedName = computed(() => focusedColumn.value?.name);

/** What is drawn: the focused column, and while comparing the others as lines. */
const charts = computed(() => {
  const all = books.value?.charts ?? [];
  const focused = chartOf(focusedName.value) ?? all[0];
  const others = tab.value === "Compare" ? all.filter((chart) => chart !== focused) : [];
  return focused && { focused, others };
});

export function Timeline({ column }: { column: Column }) {
  return (
    <section class="timeline" aria-label="Timeline">
      <div class="chart">{charts.value && <ChartView {...charts.value} />}</div>
      <div class="outlook">
        {found.value ? <SearchAnswers {...found.value} /> : <Outlook column={column} />}
      </div>
    </section>
  );
}

function ChartView({ focused, others }: { focused: Chart; others: Chart[] }) {
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<Plot>(null);
  const [hover, onHover] = useState<{ step: number; left: number }>();
  const colours = palette.value;

  useLayoutEffect(() => {
    const parent = holder.current;
    if (!parent) return;
    const created = (plot.current = new Plot(parent, focused, colours, {
      onHover,
      onZoom: (range) => (zoom.value = range),
      onPick: goTo,
    }));
    created.movePlayhead(cycle.peek());
    const observer = new ResizeObserver(() =>
      created.resize(parent.clientWidth, parent.clientHeight),
    );
    observer.observe(parent);
    return () => {
      observer.disconnect();
      created.destroy();
    };
  }, [colours]);
  useLayoutEffect(
    () =>
      plot.current?.show(focused, zoom.value, { others, sightings: found.value?.columns ?? [] }),
    [focused, others, colours, zoom.value, found.value],
  );
  // A zoom ends with its agent. One asked for before the first chart came still holds.
  useLayoutEffect(() => () => void (zoom.value = undefined), [focused.agent]);
  useSignalEffect(() => {
    const now = cycle.value;
    plot.current?.movePlayhead(now);
  });

  return (
    <>
      <Legend column={focused}>
        {zoom.value && <Link onClick={() => (zoom.value = undefined)}>Reset zoom</Link>}
      </Legend>
      <div class="plot">
        <div
          ref={holder}
          role="img"
          aria-label={`Tokens sent to ${focused.name} at each cycle: ${describeTotals(focused)}. ${focused.fit}`}
        />
        {hover && <Tooltip column={focused} {...hover} />}
      </div>
    </>
  );
}
