import { signal } from "@preact/signals";
import { describeCandidate } from "../../src/analysis/costs";
import { priceOf, type Candidate, type Tuning } from "../../src/analysis/tuning";
import { dig } from "../../src/base/json";
import { formatCost, formatShort } from "../../src/base/wording";
import { Button, Link } from "../controls";
import { host, reportFailure } from "../host";
import { editPolicy } from "../policy/draft";

const result = signal<Tuning>();
const previewed = signal<Candidate>();
const isRunning = signal(false);

const PLOT = { width: 560, height: 170, left: 56, right: 60, top: 14, bottom: 34 };

async function search(): Promise<void> {
  isRunning.value = true;
  result.value = await host.call("tune").finally(() => (isRunning.value = false));
  previewed.value = result.value?.baseline;
}

/** Every point sets the same keys, so any of them can follow any other, or give way to the baseline. */
function preview(candidate: Candidate, { front }: Tuning): void {
  const { edits = [] } = front.find((each) => each.edits.length > 0) ?? {};
  editPolicy(edits.map(({ path }) => ({ path, value: dig(candidate.policy, ...path) })));
  previewed.value = candidate;
}

export function Tune() {
  const tuning = result.value;
  return (
    <section aria-label="Tune">
      <p>
        <Button
          primary
          disabled={isRunning.value}
          onClick={() => void search().catch(reportFailure)}
        >
          Find a better policy
        </Button>{" "}
        <span class="muted">
          It keeps your model, window and protections, and is fitted to this run alone.
        </span>
      </p>
      {tuning && (
        <>
          <p role="note">
            Before: {describeCandidate(tuning.baseline)}. Best of {tuning.tried}:{" "}
            {tuning.best ? (
              <Link onClick={() => tuning.best && preview(tuning.best, tuning)}>
                {describeCandidate(tuning.best)}
              </Link>
            ) : (
              "none passes without losing more"
            )}
            .
          </p>
          <Front tuning={tuning} />
        </>
      )}
    </section>
  );
}

/** Cost against lost-then-needed. Lower and further left is better. */
function Front({ tuning }: { tuning: Tuning }) {
  const { baseline, best, front } = tuning;
  const { width, height, left, right, top, bottom } = PLOT;
  const points = [baseline, ...front.filter(({ edits }) => edits.length > 0)];
  const format = baseline.cost === null ? formatShort : formatCost;
  const [cheapest, dearest] = [Math.min(...points.map(priceOf)), Math.max(...points.map(priceOf))];
  const mostLost = Math.max(...points.map(({ lostThenNeeded }) => lostThenNeeded), 1);
  const x = ({ lostThenNeeded }: Candidate) =>
    left + 12 + (lostThenNeeded / mostLost) * (width - left - right);
  const y = (point: Candidate) =>
    top + ((dearest - priceOf(point)) / (dearest - cheapest || 1)) * (height - top - bottom - 8);
  const nameOf = (point: Candidate) =>
    point === baseline ? "before" : best && priceOf(point) === priceOf(best) ? "best" : undefined;
  return (
    <svg
      class="front"
      width={width}
      height={height}
      role="group"
      aria-label="Cost against lost then needed"
    >
      <path d={`M${left} 0V${height - bottom}H${width}`} />
      <text x={left - 6} y={top + 4} text-anchor="end">
        {format(dearest)}
      </text>
      <text x={left - 6} y={height - bottom - 4} text-anchor="end">
        {format(cheapest)}
      </text>
      <text x={left + 12} y={height - bottom + 14} text-anchor="middle">
        0
      </text>
      <text x={width - right + 12} y={height - bottom + 14} text-anchor="middle">
        {mostLost}
      </text>
      <text x={width / 2} y={height - 6} text-anchor="middle">
        lost then needed
      </text>
      {points.map((point, at) => (
        <g
          key={at}
          role="button"
          tabindex={0}
          aria-label={`Preview ${describeCandidate(point)}`}
          aria-pressed={previewed.value && priceOf(point) === priceOf(previewed.value)}
          onClick={() => preview(point, tuning)}
          onKeyDown={({ key }) => key === "Enter" && preview(point, tuning)}
        >
          <title>{describeCandidate(point)}</title>
          <circle cx={x(point)} cy={y(point)} r={5} />
          {nameOf(point) && (
            <text x={x(point) + 8} y={y(point) - 4}>
              {nameOf(point)}
            </text>
          )}
        </g>
      ))}
    </svg>
  );
}
