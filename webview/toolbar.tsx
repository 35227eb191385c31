import { formatCount, formatShort, plural } from "../src/base/wording";
import type { Frame, Gauge, StepCommand } from "../src/inspector/protocol";
import { IconButton, Link, TextField } from "./controls";
import { reportFailure } from "./host";
import { KEYS } from "./keys";
import { DEPARTURE_NAMES } from "./labels";
import { SearchBox } from "./search";
import { folding, frame } from "./state/frame";
import { chooseColumns, columns, focusedColumn, labelOf, shownColumns } from "./state/inspector";
import { panelOpen, togglePanel } from "./state/panel";
import { cycle, cycleCount, destinationOf, goTo, playing, step } from "./state/stepping";

const BUTTONS: [StepCommand, icon: string, label: string][] = [
  ["first", "debug-reverse-continue", "First cycle"],
  ["previousBurst", "debug-step-back", "Previous burst"],
  ["previous", "chevron-left", "Previous cycle"],
  ["play", "play", "Play"],
  ["next", "chevron-right", "Next cycle"],
  ["nextBurst", "debug-step-over", "Next burst"],
  ["last", "debug-continue", "Last cycle"],
];

export function Toolbar() {
  return (
    <header class="toolbar">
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
          value={String(cycle.value)}
          onCommit={(text) => /^\d+$/.test(text) && goTo(Number(text))}
        />
        <span>of {formatCount(cycleCount.value)}</span>
      </div>
      {frame.value && <Happening frame={frame.value} />}
      <SearchBox />
      <div class="buttons">
        {columns.value.length > 1 && (
          <Link onClick={() => void chooseColumns().catch(reportFailure)}>
            Columns: {shownColumns.value.length} of {columns.value.length}
          </Link>
        )}
        <IconButton
          icon="fold"
          label="Fold long runs of like rows"
          pressed={folding.value}
          onClick={() => (folding.value = !folding.value)}
        />
        <IconButton
          icon="layout-sidebar-right"
          label="Policy panel"
          pressed={panelOpen.value}
          onClick={togglePanel}
        />
      </div>
    </header>
  );
}

/** What changed in this cycle. */
function Happening({ frame }: { frame: Frame }) {
  const calling = frame.columns.flatMap((name, index) => {
    const gauge = frame.gauges[index];
    return gauge?.cycle === frame.cycle ? [{ name, gauge }] : [];
  });
  const { name, gauge } =
    calling.find(({ gauge }) => gauge.removedNow > 0) ??
    calling.find(({ name }) => name === focusedColumn.value?.name) ??
    calling[0] ??
    {};
  const who = columns.value.length > 1 && (name === undefined ? frame.agent : labelOf(name));
  const notes = [
    who,
    gauge && describeChange(gauge),
    frame.pending && "pending: the call it would make next",
  ];
  return (
    <div class={`happening ${gauge?.removedNow ? "burst" : ""}`} role="status">
      {notes.filter(Boolean).join(" · ")}
    </div>
  );
}

function describeChange({
  tokens,
  removedTokens,
  removedNow,
  trimmedNow,
  departure,
  summaryFailure,
}: Gauge): string | undefined {
  if (summaryFailure) return `The summariser failed: ${summaryFailure}`;
  if (removedNow === 0)
    return trimmedNow > 0 ? `${plural(trimmedNow, "result")} trimmed` : undefined;
  const messages = `${plural(removedNow, "message")} ${DEPARTURE_NAMES[departure]}`;
  if (departure === "compacted") return `Compaction: ${messages}`;
  return `Burst: ${formatShort(tokens + removedTokens)} → ${formatShort(tokens)}, ${messages}`;
}
