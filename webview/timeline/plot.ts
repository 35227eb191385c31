/** The timeline's chart: one agent's view, stacked by category, at each of its calls. */
import uPlot from "uplot";
import { formatShort } from "../../src/base/wording";
import { CATEGORIES } from "../../src/engine/steps";
import type { Chart } from "../../src/inspector/protocol";
import type { Zoom } from "../state/zoom";
import { drawMarks, STRIP_PIXELS } from "./marks";
import { showsFull, showsUsage, type Overlays } from "./overlays";
import type { Palette } from "./palette";

/** A drag shorter than this is a click. */
const DRAG_PIXELS = 5;
const SNAP_PIXELS = 3;
const DOUBLE_CLICK_MS = 300;
/** The window is drawn when it is within this many times the data. Otherwise it would flatten them. */
const WINDOW_IN_REACH = 1.6;

export interface PlotEvents {
  /** The step under the pointer, and the pointer's distance from the plot's left edge. */
  onHover: (hover: { step: number; left: number } | undefined) => void;
  onPick: (cycle: number) => void;
  onZoom: (zoom: Zoom | undefined) => void;
}

export class Plot {
  private readonly chart: uPlot;
  private readonly playhead = Object.assign(document.createElement("div"), {
    className: "playhead",
  });
  private zoom: Zoom | undefined;
  private overlays: Overlays = { others: [], sightings: [] };
  private cycle = 1;

  constructor(
    parent: HTMLElement,
    private column: Chart,
    colours: Palette,
    events: PlotEvents,
  ) {
    const axis: uPlot.Axis = {
      stroke: colours.muted,
      font: `11px ${colours.font}`,
      ticks: { show: false },
      grid: { show: false },
    };
    const options: uPlot.Options = {
      width: parent.clientWidth,
      height: parent.clientHeight,
      padding: [15, 82, 0, 0],
      legend: { show: false },
      cursor: {
        y: false,
        points: { show: false },
        drag: { x: true, dist: DRAG_PIXELS, setScale: false },
      },
      scales: {
        x: { time: false, range: () => this.cycleRange() },
        y: { range: () => [0, this.ceiling()] },
      },
      axes: [
        { ...axis, gap: 2 * STRIP_PIXELS + 1, size: 2 * STRIP_PIXELS + 14, incrs: WHOLE_STEPS },
        {
          ...axis,
          size: 48,
          space: 22,
          incrs: WHOLE_STEPS,
          values: (_, ticks) => ticks.map(formatShort),
        },
      ],
      series: [
        {},
        ...CATEGORIES.map((category) => ({
          fill: colours[category],
          width: 0,
          points: { show: false },
        })),
        { stroke: colours.text, dash: [4, 4], width: 1, points: { show: false } },
        // A lone report has no neighbour to be joined to, so it needs a point.
        {
          stroke: colours.recorded,
          width: 1.5,
          points: { filter: loneValues, show: false, size: 5, fill: colours.recorded },
        },
      ],
      bands: CATEGORIES.slice(1).map((_, below) => ({ series: [below + 2, below + 1] })),
      hooks: {
        draw: [
          (chart) => drawMarks(chart, this.column, this.overlays, colours),
          () => this.movePlayhead(this.cycle),
        ],
        setCursor: [
          ({ cursor: { idx, left = 0 } }) =>
            events.onHover(
              idx == null
                ? undefined
                : { step: Math.min(idx, this.column.series.cycle.length - 1), left },
            ),
        ],
        setSelect: [
          (chart) => {
            const { left, width } = chart.select;
            chart.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
            if (width >= DRAG_PIXELS)
              events.onZoom([
                Math.floor(chart.posToVal(left, "x")),
                Math.ceil(chart.posToVal(left + width, "x")),
              ]);
          },
        ],
      },
    };
    this.chart = new uPlot(options, stack(column, undefined), parent);
    const { over } = this.chart;
    over.append(this.playhead);
    let picking: number | undefined;
    over.addEventListener("click", ({ clientX }) => {
      const cycle = this.cycleAt(clientX - over.getBoundingClientRect().left);
      clearTimeout(picking);
      // While zoomed, a click may be the start of a double click, which must only zoom out.
      picking = window.setTimeout(events.onPick, this.zoom ? DOUBLE_CLICK_MS : 0, cycle);
    });
    over.addEventListener("dblclick", () => {
      clearTimeout(picking);
      events.onZoom(undefined);
    });
  }

  show(column: Chart, zoom: Zoom | undefined, overlays: Overlays): void {
    this.column = column;
    this.overlays = overlays;
    this.zoom = zoom;
    this.chart.setData(stack(column, overlays.partner));
  }

  /** Stepping moves one element and redraws nothing. */
  movePlayhead(cycle: number): void {
    this.cycle = cycle;
    const [from, to] = this.cycleRange();
    this.playhead.hidden = cycle < from || cycle > to;
    this.playhead.style.left = `${(100 * (cycle - from)) / (to - from)}%`;
  }

  resize(width: number, height: number): void {
    this.chart.setSize({ width, height });
  }

  destroy(): void {
    this.chart.destroy();
  }

  /** The cycle of a burst or trim near the pointer, or else of the nearest call. */
  private cycleAt(left: number): number {
    const { series, stopCycles } = this.column;
    const distance = (cycle: number) => Math.abs(this.chart.valToPos(cycle, "x") - left);
    const [stop] = [...stopCycles, ...(this.overlays.partner?.stopCycles ?? [])]
      .filter((cycle) => distance(cycle) <= SNAP_PIXELS)
      .sort((a, b) => distance(a) - distance(b));
    return stop ?? series.cycle[this.chart.posToIdx(left)] ?? series.cycle[0] ?? 1;
  }

  private cycleRange(): [number, number] {
    return this.zoom ? [...this.zoom] : span(this.column);
  }

  /** Most runs use little of a large window, so the axis follows the data. */
  private ceiling(): number {
    const { series, window, digest } = this.column;
    const { others, partner } = this.overlays;
    const [from, to] = this.cycleRange();
    const peakOf = (values: Int32Array) =>
      values.reduce((peak, value, step) => {
        const cycle = series.cycle[step] ?? 0;
        return cycle >= from && cycle <= to ? Math.max(peak, value) : peak;
      }, 1);
    const peak = Math.max(
      peakOf(series.tokens),
      ...others.map((chart) =>
        chart === partner ? peakOf(chart.series.tokens) : chart.digest.peakTokens,
      ),
      peakOf(series.recordedTokens),
      !partner && digest.fullOverflowCycle === undefined ? peakOf(series.fullTokens) : 0,
    );
    return Math.max(peak, window.tokens <= peak * WINDOW_IN_REACH ? window.tokens : 0) * 1.08;
  }
}

const WHOLE_STEPS = Array.from({ length: 9 }, (_, power) =>
  [1, 2, 5].map((digit) => digit * 10 ** power),
).flat();

/** An agent with one call is drawn half a cycle to each side of it. */
function span({ series: { cycle } }: Chart): [number, number] {
  const [first = 1, last = 1] = [cycle[0], cycle.at(-1)];
  return first === last ? [first - 0.5, last + 0.5] : [first, last];
}

function loneValues({ data }: uPlot, series: number): number[] {
  const values = data[series] ?? [];
  return [...values.keys()].filter((at) => values[at] && !values[at - 1] && !values[at + 1]);
}

function stack(column: Chart, partner: Chart | undefined): uPlot.AlignedData {
  const { cycle, byCategory, fullTokens, recordedTokens } = column.series;
  let below: Int32Array = new Int32Array(cycle.length);
  const tops = CATEGORIES.map(
    (category) =>
      (below = below.map((tokens, step) => tokens + Math.max(byCategory[category][step] ?? 0, 0))),
  );
  const line = (values: Int32Array, isShown: boolean) =>
    Array.from(values, (tokens) => (isShown && tokens) || null);
  const lines = [
    ...tops,
    line(fullTokens, showsFull(column, partner)),
    line(recordedTokens, showsUsage(column, partner)),
  ];
  return cycle.length > 1
    ? [cycle, ...lines]
    : [span(column), ...lines.map(([only = 0]) => [only, only])];
}
