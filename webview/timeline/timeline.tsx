import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { computed, useSignalEffect } from "@preact/signals";
import type { Chart } from "../../src/inspector/protocol";
import { partnerOf } from "../columns";
import { Link } from "../controls";
import { Sash } from "../sash";
import { books, chartOf } from "../state/books";
import { focusedColumn } from "../state/inspector";
import { pixels, tab, timelineHeight } from "../state/layout";
import { found } from "../state/search";
import { cycle, visit } from "../state/stepping";
import { zoom } from "../state/zoom";
import { describeTotals, Legend } from "./legend";
import { palette } from "./palette";
import { Plot } from "./plot";
import { Tooltip } from "./tooltip";

const focusedName = computed(() => focusedColumn.value?.name);

/** What is drawn: the focused column, and as lines its partner or, while comparing, all the others. */
const charts = computed(() => {
  const all = books.value?.charts ?? [];
  const focused = chartOf(focusedName.value) ?? all[0];
  if (!focused) return undefined;
  const partner = chartOf(partnerOf(focused, all)?.name);
  const isDrawn = (chart: Chart) =>
    chart !== focused && (chart === partner || tab.value === "Compare");
  return { focused, partner, others: all.filter(isDrawn) };
});

/** The timeline keeps its room until the figures come, and shows its children there meanwhile. */
export function Timeline({ children }: { children: ComponentChildren }) {
  return (
    <section
      class="timeline"
      aria-label="Timeline"
      style={{ flexBasis: pixels(timelineHeight.value) }}
    >
      {children || <Charts />}
      <Sash label="Resize the timeline" size={timelineHeight} edge="bottom" />
    </section>
  );
}

/** A component of its own, so that a change of policy renders nothing here until its charts have come. */
function Charts() {
  return charts.value && <ChartView {...charts.value} />;
}

function ChartView({
  focused,
  partner,
  others,
}: {
  focused: Chart;
  partner?: Chart;
  others: Chart[];
}) {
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
      onPick: visit,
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
      plot.current?.show(focused, zoom.value, {
        partner,
        others,
        sightings: found.value?.columns ?? [],
      }),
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
      <Legend column={focused} partner={partner}>
        {zoom.value && <Link onClick={() => (zoom.value = undefined)}>Reset zoom</Link>}
      </Legend>
      <div class="plot">
        <div
          ref={holder}
          role="img"
          aria-label={`Tokens sent to ${focused.name} at each cycle: ${describeTotals(focused)}. ${focused.fit}`}
        />
        {hover && <Tooltip column={focused} partner={partner} {...hover} />}
      </div>
    </>
  );
}
