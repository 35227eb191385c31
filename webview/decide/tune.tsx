import {
  describeCandidate,
  editsTo,
  pointsOf,
  priceOf,
  type Candidate,
  type Tuning,
} from "../../src/analysis/tuning/candidates";
import { formatCost, formatCount, formatShort } from "../../src/base/wording";
import type { Preview, Tuned } from "../../src/inspector/protocol";
import { Button, Link } from "../controls";
import { act } from "../host";
import { editPolicy } from "../policy/draft";
import { agentColumns, ready } from "../state/inspector";
import { cycleCount } from "../state/stepping";

const PLOT = { width: 560, height: 170, left: 56, right: 60, top: 14, bottom: 34 };

export function Tune({ preview }: { preview: Preview }) {
  const { isTuning } = ready.value ?? {};
  const tuned = isTuning ? undefined : preview.tuned;
  return (
    <section aria-label="Tune">
      <p class="field">
        <Button primary disabled={isTuning} onClick={() => act("tune")}>
          Find a better policy
        </Button>
        <span class="muted">
          It keeps your model, window, protections and rules for tools. Its figures are in-sample:
          it is fitted to this run alone.
        </span>
      </p>
      {tuned === "outdated" ? (
        <p role="note">
          The policy has changed since the last search, so its figures no longer hold.
        </p>
      ) : (
        tuned && <Result {...tuned} preview={preview} />
      )}
    </section>
  );
}

function Result({ preview, ...tuned }: Exclude<Tuned, "outdated"> & { preview: Preview }) {
  const { tuning } = tuned;
  const {
    baseline,
    ranked: [best],
    tried,
  } = tuning;
  const pick = (point: Candidate) => editPolicy(editsTo(point, tuning, preview.policy));
  const agents = agentColumns.value;
  return (
    <>
      <p role="note">
        For {agents.length > 1 ? `all ${agents.length} agents` : agents[0]?.name}
        {tuned.cycleCount !== cycleCount.value && `, up to cycle ${formatCount(tuned.cycleCount)}`}.
        Before: {describeCandidate(baseline)}. Best of {tried}:{" "}
        {best ? (
          <Link onClick={() => pick(best)}>{describeCandidate(best)}</Link>
        ) : (
          "none passes without losing more"
        )}
        .
      </p>
      <Front tuning={tuning} previewed={tuned.previewed} onPick={pick} />
    </>
  );
}

interface FrontProps {
  tuning: Tuning;
  previewed: number;
  onPick: (point: Candidate) => void;
}

/** Cost against lost-then-needed. Lower and further left is better. */
function Front({ tuning, previewed, onPick }: FrontProps) {
  const {
    baseline,
    ranked: [best],
  } = tuning;
  const { width, height, left, right, top, bottom } = PLOT;
  const points = pointsOf(tuning);
  const format = baseline.cost === null ? formatShort : formatCost;
  const [cheapest, dearest] = [Math.min(...points.map(priceOf)), Math.max(...points.map(priceOf))];
  const mostLost = Math.max(...points.map(({ lost }) => lost), 1);
  const x = ({ lost }: Candidate) => left + 12 + (lost / mostLost) * (width - left - right);
  const y = (point: Candidate) =>
    top + ((dearest - priceOf(point)) / (dearest - cheapest || 1)) * (height - top - bottom - 8);
  const nameOf = (point: Candidate) =>
    point === baseline ? "before" : point === best ? "best" : undefined;
  return (
    <svg
      class="front"
      width={width}
      height={height}
      role="group"
      aria-label="Simulated cost against lost then needed"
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
      {/* The named points come first, and must lie on top of any that are close. */}
      {[...points.entries()].reverse().map(([at, point]) => (
        <g
          key={at}
          role="button"
          tabindex={0}
          aria-label={`Preview ${describeCandidate(point)}`}
          aria-pressed={at === previewed}
          onClick={() => onPick(point)}
          onKeyDown={({ key }) => key === "Enter" && onPick(point)}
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
