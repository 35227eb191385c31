import { formatCount, formatShort, plural } from "../src/base/wording";
import { faultInCount, parseCount } from "../src/inspector/counts";
import type { Gauge, StepCommand } from "../src/inspector/protocol";
import { Icon, IconButton, Link, TextField } from "./controls";
import { KEYS } from "./keys";
import { DEPARTURE_NAMES } from "./labels";
import { frame } from "./state/frame";
import { columns, focusAgent, focusedColumn, labelOf } from "./state/inspector";
import { panelOpen, timelineOpen, togglePanel } from "./state/layout";
import { cycle, cycleCount, destinationOf, goTo, playing, step } from "./state/stepping";

const BUTTONS: [StepCommand, icon: string, label: string][] = [
  ["first", "debug-reverse-continue", "First cycle"],
  ["previousBurst", "debug-step-back", "Previous burst or trim"],
  ["previous", "chevron-left", "Previous cycle"],
  ["play", "play", "Play"],
  ["next", "chevron-right", "Next cycle"],
  ["nextBurst", "debug-step-over", "Next burst or trim"],
  ["last", "debug-continue", "Last cycle"],
];

export function Toolbar() {
  return (
    <div class="toolbar">
      <div class="buttons" role="group" aria-label="Step">
        {BUTTONS.map(([command, icon, label]) => (
          <IconButton
            key={command}
            {...(command === "play" && playing.value
              ? { icon: "debug-pause", label: "Pause" }
              : { icon, label })}
            keys={KEYS[command].label}
            disabled={command !== "play" && destinationOf(command) === undefined}
            onClick={() => step(command)}
          />
        ))}
      </div>
      <div class="cycle">
        <TextField
          label="Cycle"
          value={formatCount(cycle.value)}
          check={(text) => faultInCount(text, 1, cycleCount.value)}
          onCommit={(text) => goTo(parseCount(text) ?? cycle.value)}
        />
        <span class="muted">of {formatCount(cycleCount.value)}</span>
      </div>
      <Happening />
      <div class="buttons">
        <IconButton
          icon="graph-line"
          label="Timeline"
          pressed={timelineOpen.value}
          onClick={() => (timelineOpen.value = !timelineOpen.value)}
        />
        <IconButton
          icon="layout-sidebar-right"
          label="Policy panel"
          pressed={panelOpen.value}
          onClick={togglePanel}
        />
      </div>
    </div>
  );
}

/** What changed in this cycle, or else whose call it is. */
function Happening() {
  const { columns: names = [], gauges = [], cycle, agent = "", pending } = frame.value ?? {};
  const calling = names.flatMap((name, index) => {
    const gauge = gauges[index];
    return gauge && gauge.cycle === cycle ? [{ name, gauge, change: describeChange(gauge) }] : [];
  });
  const changed = calling.filter(({ change }) => change);
  const { name, gauge, change } =
    changed.find(({ gauge }) => gauge.removedNow > 0) ??
    changed.find(({ name }) => name === focusedColumn.value?.name) ??
    changed[0] ??
    {};
  const hasOthers = columns.value.some((column) => column.agent !== agent);
  const who =
    name === undefined
      ? hasOthers && `A call by ${agent}`
      : columns.value.length > 1 && labelOf(name);
  const kind = gauge && (gauge.removedNow > 0 ? "burst" : "trim");
  const words = [
    [change, who].filter(Boolean).join(" · "),
    pending && "pending: the call it would make next",
  ];
  return (
    <div class={`happening ${kind ?? "muted"}`} role="status">
      {kind && <Icon name={kind === "burst" ? "history" : "filter"} />}
      <span class="clip">{words.filter(Boolean).join(" · ")}</span>
      {hasOthers && calling.length === 0 && (
        <Link onClick={() => focusAgent(agent)}>Show its view</Link>
      )}
    </div>
  );
}

function describeChange(gauge: Gauge): string | undefined {
  const { tokens, removedTokens, trimmedTokens, removedNow, trimmedNow, departure } = gauge;
  if (gauge.summaryFailure) return `The summariser failed: ${gauge.summaryFailure}`;
  const fall = (by: number) => `${formatShort(tokens + by)} → ${formatShort(tokens)}`;
  if (removedNow === 0)
    return trimmedNow > 0
      ? `${plural(trimmedNow, "result")} trimmed, ${fall(trimmedTokens)}`
      : undefined;
  const messages = `${plural(removedNow, "message")} ${DEPARTURE_NAMES[departure]}`;
  if (departure === "compacted") return `Compaction: ${messages}`;
  return `Burst: ${messages}, ${fall(removedTokens)}`;
}
