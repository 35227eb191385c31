import { formatShort } from "../../src/base/wording";
import type { Settings } from "../../src/policy/presets";
import { departureUnder, isManaged } from "../../src/policy/strategies";
import type { Strategy } from "../../src/policy/schema";
import { Slider } from "../controls";
import { STRATEGY_NAMES } from "../labels";
import { columns, ready } from "../state/inspector";
import { edit, editScope, shown } from "./draft";
import { Choice, describeShare, Field, Flag, Range, Section, shareOf } from "./fields";

const HIGH = ["rolling", "high"];
const LOW = ["rolling", "low"];

const OTHERS = [
  ["text", "Their text"],
  ["all", "Text and tools"],
  ["none", "Nothing"],
] as const;

export function Marks({ settings, budgetTokens }: { settings: Settings; budgetTokens: number }) {
  const high = shareOf(shown(HIGH, settings.rolling.high), budgetTokens);
  const low = shareOf(shown(LOW, settings.rolling.low), budgetTokens);
  const mark = {
    min: 0.05,
    max: 1,
    step: 0.01,
    format: (share: number) => describeShare(share, budgetTokens),
  };
  // Either mark pushes the other along. Marks that the file has out of order are both written anew.
  const isAtFault = ready.value?.policy.faults.some(({ place }) => place.path?.includes("rolling"));
  const setMarks = (marks: { high: number; low: number }) =>
    editScope(
      ...(marks.high !== high || isAtFault ? [{ path: HIGH, value: marks.high }] : []),
      ...(marks.low !== low || isAtFault ? [{ path: LOW, value: marks.low }] : []),
    );
  return (
    <>
      <Range
        label="Roll at"
        path={HIGH}
        value={high}
        {...mark}
        onInput={(next) => setMarks({ high: next, low: Math.min(low, next) })}
      />
      <Range
        label="Back to"
        path={LOW}
        value={low}
        {...mark}
        onInput={(next) => setMarks({ high: Math.max(high, next), low: next })}
      />
    </>
  );
}

export function HistorySection({ settings }: { settings: Settings }) {
  const hasOthers = new Set(columns.value.map(({ agent }) => agent)).size > 1;
  return (
    <Section title="History" state={STRATEGY_NAMES[settings.strategy]}>
      <Choice
        label="Strategy"
        path={["strategy"]}
        value={settings.strategy}
        options={Object.entries(STRATEGY_NAMES) as [Strategy, string][]}
      />
      {isManaged(settings) && (
        <Flag path={["keepCompactions"]} checked={settings.keepCompactions}>
          Keep the run's own compactions
        </Flag>
      )}
      {departureUnder(settings) === "summarised" && <SummaryFields summary={settings.summary} />}
      {hasOthers && (
        <Choice
          label="Of others"
          name="What it sees of other agents"
          path={["others"]}
          value={settings.others}
          options={OTHERS}
        />
      )}
    </Section>
  );
}

const OCCASIONS = [
  ["over-budget", "When full"],
  ["every-cycle", "Every cycle"],
] as const;

/** The slider's far end stands for "fit". */
const FIT = 41;

function SummaryFields({ summary: { when, keepLast, maxTokens } }: Pick<Settings, "summary">) {
  const kept = shown(["summary", "keepLast"], keepLast);
  return (
    <>
      <Choice label="Summarise" path={["summary", "when"]} value={when} options={OCCASIONS} />
      <Field label="Keep last" path={["summary", "keepLast"]}>
        <Slider
          label="Keep last"
          min={0}
          max={FIT}
          value={kept === "fit" ? FIT : kept}
          valueText={String(kept)}
          onInput={(count) => edit(["summary", "keepLast"], count === FIT ? "fit" : count)}
        />
        <span class="reading">{kept === "fit" ? "all that fit" : kept}</span>
      </Field>
      <Range
        label="At most"
        path={["summary", "maxTokens"]}
        value={maxTokens}
        min={100}
        max={8000}
        step={100}
        format={formatShort}
      />
    </>
  );
}
