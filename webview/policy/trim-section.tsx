import type { JsonPath } from "../../src/base/error";
import { dig } from "../../src/base/json";
import { formatCount, plural } from "../../src/base/wording";
import { defaultCapOf } from "../../src/policy/cap";
import type { Settings, TrimSettings } from "../../src/policy/presets";
import { IconButton, Select } from "../controls";
import { ready } from "../state/inspector";
import { edit, editScope, written } from "./draft";
import {
  Choice,
  Count,
  describeShare,
  Field,
  Flag,
  Range,
  Section,
  shareOf,
  Switch,
  Text,
} from "./fields";

const MOST_CYCLES = 50;

const OCCASIONS = [
  ["it-pays", "When it pays"],
  ["due", "As soon as due"],
] as const;

/** A slider for a number of calls. */
function Calls(props: { label: string; path: JsonPath; value: number; min?: number }) {
  return <Range min={0} max={MOST_CYCLES} format={(count) => plural(count, "call")} {...props} />;
}

export function TrimAfter({ trim: { afterCycles } }: { trim: TrimSettings }) {
  return <Calls label="Trim after" path={["trim", "afterCycles"]} value={afterCycles} min={1} />;
}

export function TrimSection({
  settings: { trim, maxResultTokens },
  budgetTokens,
}: {
  settings: Settings;
  budgetTokens: number;
}) {
  return (
    <Section
      title="Trimming"
      state={!trim ? "off" : trim.when === "due" ? "when due" : "when it pays"}
    >
      <Switch path={["trim"]} checked={trim !== false}>
        Trim old results
      </Switch>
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
              <Calls label="Keep named" path={["trim", "keepNamed"]} value={trim.keepNamed} />
              <Calls label="Keep edited" path={["trim", "keepEdited"]} value={trim.keepEdited} />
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
          <Text label="Placeholder" path={["trim", "placeholder"]} value={trim.placeholder} />
          <Flag path={["trim", "arguments"]} checked={trim.arguments}>
            Empty the call's arguments too
          </Flag>
        </>
      )}
      <Count
        label="Cap a result"
        path={["maxResultTokens"]}
        value={maxResultTokens}
        least={1}
        placeholder={`${formatCount(defaultCapOf(budgetTokens))} tokens, or off`}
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
                  ? edit(path, false)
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
              onClick={() => edit(path, undefined)}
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
            onChange={(tool) => edit(["trim", "tools", tool], { afterCycles: trim.afterCycles })}
          />
        </Field>
      )}
    </Section>
  );
}
