import { formatCount, formatShort } from "../../src/base/wording";
import type { WindowSource } from "../../src/replay/window";
import type { Settings } from "../../src/policy/presets";
import type { Column } from "../../src/inspector/protocol";
import { Slider } from "../controls";
import { edit, shown } from "./draft";
import { Count, describeShare, Field, Range, Section, Text } from "./fields";

const WINDOW_SOURCES: Record<WindowSource, string> = {
  policy: "",
  log: "As the log states",
  compaction: "Judged from where the run compacted by itself",
  calls: "Judged from the largest call that succeeded",
  model: "The model's limit",
  assumed: "Assumed, since the model's limit is not known",
};

interface WindowProps {
  settings: Settings;
  column: Column;
}

export function WindowField({ settings, column }: WindowProps) {
  return (
    <Count
      label="Window"
      path={["window"]}
      value={settings.window}
      least={1}
      placeholder={formatCount(column.window.tokens)}
    />
  );
}

export function WindowSection({ settings, column }: WindowProps) {
  const tokens = shown(["window"], settings.window ?? column.window.tokens);
  const reserveIsShare = settings.reserve < 1;
  return (
    <Section title="Model and window" state={settings.model}>
      <Text
        label="Model"
        path={["model"]}
        value={settings.model ?? ""}
        placeholder={column.model ?? "not recorded"}
      />
      <Field label="Size" path={["window"]}>
        {/* On a logarithmic scale, from 1,000 to 2 million. */}
        <Slider
          label="Window size"
          min={3}
          max={6.3}
          step={0.05}
          value={Math.log10(tokens)}
          valueText={formatShort(tokens)}
          onInput={(power) => edit(["window"], Number((10 ** power).toPrecision(2)))}
        />
        <span class="reading">{formatShort(tokens)}</span>
      </Field>
      {!settings.window && <p class="hint">{WINDOW_SOURCES[column.window.source]}</p>}
      <Range
        label="Reserve"
        path={["reserve"]}
        value={reserveIsShare ? settings.reserve : settings.reserve / tokens}
        min={0}
        max={0.5}
        step={0.01}
        format={(share) => describeShare(share, tokens)}
      />
    </Section>
  );
}
