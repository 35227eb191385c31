import { dig } from "../../src/base/json";
import { formatCount, plural } from "../../src/base/wording";
import type { Settings, TrimSettings } from "../../src/policy/presets";
import { Checkbox, IconButton, Select, TextField } from "../controls";
import { ready } from "../state/inspector";
import { edit, editScope, written } from "./draft";
import { Choice, Count, describeShare, Field, Range, Section, shareOf } from "./fields";

const MOST_CYCLES = 50;

const inCalls = (count: number) => plural(count, "call");

const OCCASIONS = [
  ["it-pays", "When it pays"],
  ["due", "As soon as due"],
] as const;

export function TrimAfter({ trim }: { trim: TrimSettings }) {
  return (
    <Range
      label="Trim after"
      path={["trim", "afterCycles"]}
      value={trim.afterCycles}
      min={1}
      max={MOST_CYCLES}
      format={inCalls}
    />
  );
}

export function TrimSection({
  settings: { trim, maxResultTokens },
  budgetTokens,
}: {
  settings: Settings;
  budgetTokens: number;
}) {
  const toggle = (on: boolean) => editScope({ path: ["trim"], value: on && {}, switchesOn: on });
  return (
    <Section
      title="Trimming"
      state={!trim ? "off" : trim.when === "due" ? "when due" : "when it pays"}
    >
      <Field>
        <Checkbox checked={trim !== false} onChange={toggle}>
          Trim old results
        </Checkbox>
      </Field>
      {trim && (
        <>
          <Choice
            label="Trim"
            name="When to trim"
            path={["trim", "when"]}
            value={trim.when}
            options={OCCASIONS}
          />
          {trim.when === "due" ? (
            <Range
              label="Batches of"
              path={["trim", "batch"]}
              value={trim.batch}
              min={1}
              max={MOST_CYCLES}
            />
          ) : (
            <>
              <Range
                label="Keep named"
                path={["trim", "keepNamed"]}
                value={trim.keepNamed}
                format={inCalls}
                min={0}
                max={MOST_CYCLES}
              />
              <Range
                label="Keep edited"
                path={["trim", "keepEdited"]}
                value={trim.keepEdited}
                format={inCalls}
                min={0}
                max={MOST_CYCLES}
              />
            </>
          )}
          <Range
            label="Only above"
            path={["trim", "above"]}
            value={shareOf(trim.above, budgetTokens)}
            min={0}
            max={1}
            step={0.05}
            format={(share) => (share ? describeShare(share, budgetTokens) : "always")}
          />
          <Field path={["trim", "placeholder"]}>
            <TextField
              label="Placeholder"
              value={trim.placeholder}
              onCommit={(text) => edit([["trim", "placeholder"], text || undefined])}
            />
          </Field>
          <Field path={["trim", "arguments"]}>
            <Checkbox checked={trim.arguments} onChange={(on) => edit([["trim", "arguments"], on])}>
              Empty the call's arguments too
            </Checkbox>
          </Field>
        </>
      )}
      <Count
        label="Cap a result"
        path={["maxResultTokens"]}
        value={maxResultTokens}
        least={1}
        placeholder={`${formatCount(Math.floor(budgetTokens / 4))} tokens, or off`}
        canBeOff
      />
    </Section>
  );
}

export function ToolsSection({ trim }: { trim: TrimSettings }) {
  const rules = Object.entries(trim.tools);
  const unruled = (ready.value?.transcript.toolNames ?? []).filter(
    (tool) => dig(trim.tools, tool) === undefined,
  );
  return (
    <Section title="Per tool" state={rules.length > 0 && plural(rules.length, "rule")}>
      {rules.map(([tool, rule]) => {
        const path = ["trim", "tools", tool];
        return (
          <div key={tool} class="rule">
            {/* The slider's far end stands for "never". */}
            <Range
              label={tool}
              path={[...path, "afterCycles"]}
              value={rule ? (rule.afterCycles ?? trim.afterCycles) : MOST_CYCLES + 1}
              min={1}
              max={MOST_CYCLES + 1}
              format={(cycles) => (rule ? `after ${cycles}` : "never")}
              onInput={(cycles) =>
                cycles === MOST_CYCLES + 1
                  ? edit([path, false])
                  : editScope(
                      { path, value: {}, switchesOn: true },
                      { path: [...path, "afterCycles"], value: cycles },
                    )
              }
            />
            <IconButton
              icon="close"
              label={`Remove the rule for ${tool}`}
              disabled={written(path) === undefined}
              onClick={() => edit([path, undefined])}
            />
          </div>
        );
      })}
      {unruled.length > 0 && (
        <Field label="Tool">
          <Select
            label="Add a rule for a tool"
            value=""
            options={[["", "Add a rule…"], ...unruled.map((tool) => [tool, tool] as const)]}
            onChange={(tool) => edit([["trim", "tools", tool], { afterCycles: trim.afterCycles }])}
          />
        </Field>
      )}
    </Section>
  );
}
