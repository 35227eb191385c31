/** The lines as tiles, in the order and colours of the gauge. The ranking serves the keyboard. */
import { hierarchy, treemap, treemapBinary } from "d3-hierarchy";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { formatShort } from "../../src/base/wording";
import { CATEGORIES } from "../../src/engine/steps";
import type { ContentLine, Contents } from "../../src/inspector/contents-protocol";
import { showRow } from "../state/frame";
import { pointedAt } from "./state";
import { tooltipOf } from "./wording";

/** A tile of fewer pixels than this has only its tooltip. */
const LEAST_LABELLED_WIDTH = 44;
const LINE_HEIGHT = 15;
const PADDING = 3;

interface Node {
  line?: ContentLine;
  children?: Node[];
}

function tilesOf(lines: readonly ContentLine[], width: number, height: number) {
  const children = CATEGORIES.map((category) => ({
    children: lines
      .filter((line) => line.category === category && line.tokens > 0)
      .map((line) => ({ line })),
  })).filter(({ children }) => children.length > 0);
  const root = hierarchy<Node>({ children }).sum(({ line }) => line?.tokens ?? 0);
  // This tiling keeps the order, so that a step moves the tiles little.
  const layOut = treemap<Node>().tile(treemapBinary).size([width, height]).paddingInner(1);
  return layOut.round(true)(root).leaves();
}

export function Treemap({ contents: { lines, column } }: { contents: Contents }) {
  const ref = useRef<HTMLDivElement>(null);
  const [{ width, height }, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setSize(entry.contentRect));
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return (
    <div
      ref={ref}
      class="treemap"
      role="img"
      aria-label="The list's lines as tiles, sized by tokens"
    >
      {tilesOf(lines, width, height).map(
        ({ data: { line }, x0, y0, x1, y1 }) =>
          line && (
            <div
              key={line.key}
              class={line.key === pointedAt.value ? "tile pointed" : "tile"}
              data-category={line.category}
              title={tooltipOf(line)}
              style={{
                left: `${x0}px`,
                top: `${y0}px`,
                width: `${x1 - x0}px`,
                height: `${y1 - y0}px`,
              }}
              onClick={() => showRow(line.row, column)}
              onPointerEnter={() => (pointedAt.value = line.key)}
              onPointerLeave={() => (pointedAt.value = undefined)}
            >
              <Label line={line} width={x1 - x0} height={y1 - y0} />
            </div>
          ),
      )}
    </div>
  );
}

function Label({ line, width, height }: { line: ContentLine; width: number; height: number }) {
  const room = Math.floor((height - PADDING) / LINE_HEIGHT);
  if (width < LEAST_LABELLED_WIDTH || room < 1) return null;
  const { name, subject, tokens, note } = line;
  const titleLines = room > 2 ? 2 : 1;
  const asides = [formatShort(tokens), subject && name, note].filter(Boolean);
  return (
    <>
      <b class={titleLines === 1 ? "clip" : undefined}>{subject ?? name}</b>
      {asides.slice(0, room - titleLines).map((text, at) => (
        <div key={at} class="clip">
          {text}
        </div>
      ))}
    </>
  );
}
