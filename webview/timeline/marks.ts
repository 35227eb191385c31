/** What the timeline draws over its bands: limits, bursts, trims and the overflow with nothing removed. */
import uPlot from "uplot";
import { formatCount, formatShare, formatShort } from "../../src/base/wording";
import { CATEGORIES } from "../../src/engine/steps";
import { isManaged } from "../../src/policy/strategies";
import { budgetOf, isShare, markOf } from "../../src/policy/resolve";
import type { Chart, Series } from "../../src/inspector/protocol";
import { CATEGORY_NAMES } from "../labels";
import { drawOverlays, type Overlays } from "./overlays";
import type { Palette } from "./palette";

/** Each strip under the plot, of trim ticks and of the cache, in CSS pixels. */
export const STRIP_PIXELS = 11;
const LINE_PIXELS = 12;
const PLACES_TRIED = 200;

/** A canvas in CSS pixels, with the plot's edges and scales. */
export interface Canvas {
  ctx: CanvasRenderingContext2D;
  colours: Palette;
  left: number;
  right: number;
  top: number;
  bottom: number;
  x: (cycle: number) => number;
  y: (tokens: number) => number;
}

export function drawMarks(plot: uPlot, column: Chart, overlays: Overlays, colours: Palette): void {
  const { ctx, bbox } = plot;
  const ratio = uPlot.pxRatio;
  const canvas: Canvas = {
    ctx,
    colours,
    left: bbox.left / ratio,
    right: (bbox.left + bbox.width) / ratio,
    top: bbox.top / ratio,
    bottom: (bbox.top + bbox.height) / ratio,
    x: (cycle) => plot.valToPos(cycle, "x", true) / ratio,
    y: (tokens) => plot.valToPos(tokens, "y", true) / ratio,
  };
  ctx.save();
  ctx.scale(ratio, ratio);
  Object.assign(ctx, {
    font: `11px ${colours.font}`,
    textAlign: "left",
    textBaseline: "middle",
    lineWidth: 1,
  });
  drawLimits(canvas, column);
  drawCache(canvas, column);
  if (!overlays.partner) drawOverflow(canvas, column);
  drawOverlays(canvas, column, overlays);
  nameBands(canvas, column);
  for (const chart of [overlays.partner ?? [], column].flat()) drawEvents(canvas, chart);
  ctx.restore();
}

/** Each band that has room is named where it is thickest, so that none is known by its colour alone. */
function nameBands({ ctx, left, right, top, x, y, colours }: Canvas, { series }: Chart): void {
  const stride = Math.ceil(series.cycle.length / PLACES_TRIED);
  const steps = [...series.cycle.keys()].filter((step) => step % stride === 0);
  let places = steps.map((step) => ({
    step,
    at: x(series.cycle[step] ?? 0),
    tokens: 0,
    floor: 0,
    ceiling: y(0),
  }));
  ctx.save();
  Object.assign(ctx, {
    textAlign: "center",
    lineWidth: 3,
    lineJoin: "round",
    strokeStyle: colours.surface,
    fillStyle: colours.text,
  });
  for (const category of CATEGORIES) {
    const margin = ctx.measureText(CATEGORY_NAMES[category]).width / 2 + 4;
    places = places.map(({ step, at, tokens, ceiling }) => {
      tokens += Math.max(series.byCategory[category][step] ?? 0, 0);
      return { step, at, tokens, floor: ceiling, ceiling: Math.max(y(tokens), top) };
    });
    let best = { thickness: LINE_PIXELS + 2, at: NaN, level: NaN };
    for (const { at, floor, ceiling } of places) {
      if (floor - ceiling <= best.thickness || at < left + margin || at > right - margin) continue;
      // The band must hold the name along its whole width.
      const under = places.filter((place) => Math.abs(place.at - at) <= margin);
      const low = Math.min(...under.map(({ floor }) => floor));
      const high = Math.max(...under.map(({ ceiling }) => ceiling));
      if (low - high > best.thickness)
        best = { thickness: low - high, at, level: (low + high) / 2 };
    }
    ctx.strokeText(CATEGORY_NAMES[category], best.at, best.level);
    ctx.fillText(CATEGORY_NAMES[category], best.at, best.level);
  }
  ctx.restore();
}

function drawLimits(
  { ctx, left, right, top, y, colours }: Canvas,
  { window, settings }: Chart,
): void {
  const budget = budgetOf(window.tokens, settings);
  const marks = isManaged(settings)
    ? [...new Set([settings.rolling.high, settings.rolling.low])]
    : [];
  const limits = [
    {
      tokens: window.tokens,
      label: `window ${formatShort(window.tokens)}`,
      colour: colours.limit,
      dash: [],
    },
    ...marks.map((mark) => ({
      tokens: markOf(mark, budget),
      label: mark === 1 ? "budget" : isShare(mark) ? formatShare(mark) : formatShort(mark),
      colour: colours.muted,
      dash: [3, 4],
    })),
  ];
  let lastLabel = -Infinity;
  for (const { tokens, label, colour, dash } of limits) {
    const level = Math.round(y(tokens)) + 0.5;
    if (level < top) continue;
    ctx.strokeStyle = ctx.fillStyle = colour;
    ctx.setLineDash(dash);
    ctx.stroke(new Path2D(`M${left} ${level}H${right}`));
    ctx.fillText(label, right + 6, (lastLabel = Math.max(level, lastLabel + LINE_PIXELS)));
  }
  ctx.setLineDash([]);
}

function drawEvents(
  { ctx, left, right, top, bottom, x, y, colours }: Canvas,
  { series }: Chart,
): void {
  const ticks = new Set<number>();
  const jumps = new Map<number, number>();
  const bursts = new Map<number, number>();
  series.cycle.forEach((cycle, step) => {
    const at = Math.round(x(cycle));
    if (at < left - 1 || at > right + 1) return;
    if (series.trimmedNow[step]) ticks.add(at);
    if (isNotable(series, step)) jumps.set(at, y(series.byCategory.hidden[step] ?? 0));
    if (series.removedNow[step])
      bursts.set(at, Math.max(y(series.tokens[step - 1] ?? 0) - 4, top + 8));
  });
  ctx.fillStyle = colours.text;
  for (const [at, level] of jumps) ctx.fill(new Path2D(`M${at} ${level - 4}l4 4l-4 4l-4 -4z`));
  ctx.fillStyle = colours["what-if"];
  for (const at of ticks) ctx.fillRect(at - 1, bottom + 2, 3, STRIP_PIXELS - 3);
  ctx.fillStyle = colours.burst;
  for (const [at, tip] of bursts) ctx.fill(new Path2D(`M${at} ${tip}l-4 -8h8z`));
  ctx.fillStyle = colours.muted;
  if (ticks.size > 0) ctx.fillText("trimmed", right + 6, bottom + STRIP_PIXELS / 2);
}

/** An unrecorded change gets a marker from 1% of the prompt. The tooltip gives them all. */
export function isNotable({ unrecordedTokens, tokens }: Series, step: number): boolean {
  return Math.abs(unrecordedTokens[step] ?? 0) * 100 >= (tokens[step] ?? Infinity);
}

/** Each call is a bar, filled from below by the share read from the cache. The rest is what missed. */
function drawCache(
  { ctx, left, right, bottom, x, colours }: Canvas,
  { series, costs }: Chart,
): void {
  if (costs.cacheShare === null) return;
  const top = bottom + STRIP_PIXELS + 2;
  const height = STRIP_PIXELS - 4;
  let from = left;
  let worst = 1;
  series.cycle.forEach((cycle, step) => {
    const to = Math.min(Math.round(x((cycle + (series.cycle[step + 1] ?? cycle + 1)) / 2)), right);
    if (to < left) return;
    worst = Math.min(worst, (series.cacheReadTokens[step] ?? 0) / (series.tokens[step] ?? 1));
    // Calls that share a pixel show the worst of them.
    if (!(to > from)) return;
    ctx.fillStyle = colours.limit;
    ctx.globalAlpha = 0.75;
    ctx.fillRect(from, top, to - from, height * (1 - worst));
    ctx.fillStyle = colours.user;
    ctx.globalAlpha = 0.45;
    ctx.fillRect(from, top + height * (1 - worst), to - from, height * worst);
    ctx.globalAlpha = 1;
    [from, worst] = [to, 1];
  });
  ctx.fillStyle = colours.muted;
  ctx.fillText("cache", right + 6, top + height / 2 + 1);
}

function drawOverflow({ ctx, left, right, top, x, colours }: Canvas, { digest }: Chart): void {
  const cycle = digest.fullOverflowCycle;
  if (cycle === undefined || x(cycle) < left || x(cycle) > right) return;
  const label = `nothing removed: overflows at cycle ${formatCount(cycle)}`;
  const fitsRight = x(cycle) + 8 + ctx.measureText(label).width < right;
  ctx.fillStyle = colours.text;
  ctx.textAlign = fitsRight ? "left" : "right";
  ctx.fillText(label, x(cycle) + (fitsRight ? 8 : -8), top - 7);
  ctx.fillRect(Math.round(x(cycle)), top - 12, 1, 12);
}
