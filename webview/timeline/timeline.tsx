import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useSignalEffect } from "@preact/signals";
import { plural } from "../../src/base/wording";
import { CATEGORIES } from "../../src/engine/lifetimes";
import type { Column } from "../../src/protocol";
import { Link } from "../controls";
import { CATEGORY_NAMES } from "../labels";
import { cycle, goTo } from "../state/stepping";
import { Outlook } from "./outlook";
import { palette } from "./palette";
import { Plot, type Zoom } from "./plot";
import { Tooltip } from "./tooltip";

export function Timeline({ column }: { column: Column }) {
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<Plot>(null);
  const [zoom, onZoom] = useState<Zoom>();
  const [hover, onHover] = useState<{ step: number; left: number }>();
  const colours = palette.value;

  useLayoutEffect(() => {
    const parent = holder.current;
    if (!parent) return;
    const created = (plot.current = new Plot(parent, column, colours, {
      onHover,
      onZoom,
      onPick: goTo,
    }));
    created.movePlayhead(cycle.peek());
    const observer = new ResizeObserver(() => created.resize(parent.clientWidth));
    observer.observe(parent);
    return () => {
      observer.disconnect();
      created.destroy();
    };
  }, [colours]);
  useLayoutEffect(() => plot.current?.show(column, zoom), [column, zoom, colours]);
  useEffect(() => onZoom(undefined), [column.agent]);
  useSignalEffect(() => {
    const now = cycle.value;
    plot.current?.movePlayhead(now);
  });

  const { bursts, trimmedResults, overBudgetCycles } = column.digest;
  const totals = [
    plural(bursts, column.settings.strategy === "recorded" ? "compaction" : "burst"),
    `${plural(trimmedResults, "result")} trimmed`,
    overBudgetCycles > 0 && `${plural(overBudgetCycles, "cycle")} over budget`,
  ];
  const summary = totals.filter(Boolean).join(" · ");
  return (
    <section class="timeline" aria-label="Timeline">
      <div class="legend">
        <b>{column.name}</b>
        {CATEGORIES.map((category) => (
          <span key={category} class="key" data-category={category}>
            {CATEGORY_NAMES[category]}
          </span>
        ))}
        <span class="key dashed">No policy</span>
        <span class="key triangle">Burst</span>
        {zoom && <Link onClick={() => onZoom(undefined)}>Reset zoom</Link>}
        <span class="muted totals">{summary}</span>
      </div>
      <div class="plot">
        <div
          ref={holder}
          role="img"
          aria-label={`Tokens sent to ${column.name} at each cycle: ${summary}. ${column.fit}`}
        />
        {hover && <Tooltip column={column} {...hover} />}
      </div>
      <Outlook column={column} />
    </section>
  );
}
