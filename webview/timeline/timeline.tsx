import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useSignalEffect } from "@preact/signals";
import type { Column } from "../../src/protocol";
import { Link } from "../controls";
import { shownColumns } from "../state/inspector";
import { sightings } from "../state/search";
import { cycle, goTo } from "../state/stepping";
import { tab } from "../state/tab";
import { describeTotals, Legend } from "./legend";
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
  const compared = tab.value === "Compare" ? shownColumns.value : undefined;
  const found = sightings.value;
  useLayoutEffect(() => {
    plot.current?.show(column, zoom, {
      others: compared?.filter((other) => other !== column) ?? [],
      sightings: found,
    });
  }, [column, zoom, colours, compared, found]);
  useEffect(() => onZoom(undefined), [column.agent]);
  useSignalEffect(() => {
    const now = cycle.value;
    plot.current?.movePlayhead(now);
  });

  return (
    <section class="timeline" aria-label="Timeline">
      <Legend column={column}>
        {zoom && <Link onClick={() => onZoom(undefined)}>Reset zoom</Link>}
      </Legend>
      <div class="plot">
        <div
          ref={holder}
          role="img"
          aria-label={`Tokens sent to ${column.name} at each cycle: ${describeTotals(column)}. ${column.fit}`}
        />
        {hover && <Tooltip column={column} {...hover} />}
      </div>
      <Outlook column={column} />
    </section>
  );
}
