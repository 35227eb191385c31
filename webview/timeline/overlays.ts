/** What the timeline draws of other columns: their totals, and where each could see the text searched for. */
import type { Sighting } from "../../src/analysis/visibility";
import type { Chart } from "../../src/inspector/protocol";
import { labelOf } from "../state/inspector";
import type { Canvas } from "./marks";

export interface Overlays {
  /** The one among the others that is the same agent's record, or its what-if. */
  partner?: Chart;
  others: readonly Chart[];
  sightings: readonly { column: string; sightings: readonly Sighting[] }[];
}

/** These two lines are drawn only where they show something that no other line does. */
export const showsUsage = (column: Chart, partner: Chart | undefined) =>
  !partner && !column.showsRecord && column.series.recordedTokens.some(Boolean);

export const showsFull = ({ digest }: Chart, partner: Chart | undefined) =>
  !partner && digest.fullPeakTokens > digest.peakTokens;

const BAR_PIXELS = 13;

export function drawOverlays(
  { ctx, left, right, top, bottom, x, y, colours }: Canvas,
  focused: Chart,
  { partner, others, sightings }: Overlays,
): void {
  ctx.save();
  ctx.clip(new Path2D(`M${left} ${top}H${right}V${bottom}H${left}z`));
  ctx.lineJoin = "round";
  ctx.textAlign = "right";
  for (const chart of others) {
    const { cycle, tokens } = chart.series;
    const colour =
      chart !== partner
        ? colours.text
        : chart.kind === "recorded"
          ? colours.recorded
          : colours["what-if"];
    ctx.beginPath();
    // A partner is drawn only where it parts from the bands, and a trim falls straight down.
    const differs = (step: number) =>
      chart !== partner || tokens[step] !== focused.series.tokens[step];
    cycle.forEach((number, step) => {
      const [now = 0, before = 0] = [tokens[step], tokens[step - 1]];
      if (step === 0 || !(differs(step) || differs(step - 1))) return ctx.moveTo(x(number), y(now));
      if (chart.series.trimmedNow[step] && before > now) ctx.lineTo(x(number), y(before));
      ctx.lineTo(x(number), y(now));
    });
    // A wider stroke in the background colour sets the line off from the bands.
    Object.assign(ctx, { strokeStyle: colours.surface, lineWidth: 3.5 }).stroke();
    Object.assign(ctx, { strokeStyle: colour, fillStyle: colour, lineWidth: 1.5 }).stroke();
    if (chart !== partner)
      ctx.fillText(
        labelOf(chart.name),
        Math.min(x(cycle.at(-1) ?? 0), right) - 4,
        Math.max(y(tokens.at(-1) ?? 0) - 9, top + 6),
      );
  }
  ctx.textAlign = "left";
  sightings.forEach(({ column, sightings }, row) => {
    const level = top + row * (BAR_PIXELS + 1);
    ctx.fillStyle = colours.surface;
    ctx.globalAlpha = 0.8;
    ctx.fillRect(left, level, right - left, BAR_PIXELS);
    ctx.fillStyle = colours.recorded;
    ctx.globalAlpha = 0.6;
    for (const { from, to } of sightings)
      ctx.fillRect(x(from) - 1, level, x(to) - x(from) + 2, BAR_PIXELS);
    ctx.globalAlpha = 1;
    ctx.fillStyle = colours.text;
    ctx.fillText(labelOf(column), left + 4, level + BAR_PIXELS / 2 + 1);
  });
  ctx.restore();
}
