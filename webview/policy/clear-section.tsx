import { asArray } from "../../src/base/json";
import { listOf } from "../../src/base/wording";
import type { Settings } from "../../src/policy/presets";
import { IconButton, Select } from "../controls";
import { ready } from "../state/inspector";
import { editScope } from "./draft";
import { Choice, Count, Field, Flag, Range, Section, Switch, Text } from "./fields";

type Clear = Exclude<Settings["clear"], false>;

const UNITS = [
  ["tokens", "Tokens"],
  ["uses", "Tool uses"],
  ["approximate-tokens", "Characters ÷ 4"],
] as const;

export function ClearTrigger({ clear: { trigger, keep } }: { clear: Clear }) {
  return (
    <>
      <Count label="Clear past" path={["clear", "trigger"]} value={trigger} least={0} />
      <Range label="Keep newest" path={["clear", "keep"]} value={keep} min={0} max={30} />
    </>
  );
}

export function ClearSection({ clear }: Pick<Settings, "clear">) {
  const emptied = clear && asArray(clear.arguments)?.map(String);
  return (
    <Section title="Context editing" state={clear ? "on" : "off"}>
      <Switch path={["clear"]} checked={clear !== false}>
        Clear results past a trigger
      </Switch>
      {clear && (
        <>
          <Choice
            label="Counted in"
            name="What the trigger counts"
            path={["clear", "unit"]}
            value={clear.unit}
            options={UNITS}
          />
          <Count label="At least" path={["clear", "atLeast"]} value={clear.atLeast} least={0} />
          <Text label="Cleared text" path={["clear", "placeholder"]} value={clear.placeholder} />
          <Flag path={["clear", "arguments"]} checked={clear.arguments !== false}>
            Clear the arguments {emptied ? `of ${listOf(emptied)}` : "too"}
          </Flag>
          <Exceptions except={clear.except} />
        </>
      )}
    </Section>
  );
}

function Exceptions({ except }: Pick<Clear, "except">) {
  const set = (value: string[]) => editScope({ path: ["clear", "except"], value, was: except });
  const others = (ready.value?.transcript.toolNames ?? []).filter((tool) => !except.includes(tool));
  return (
    <>
      <Field label="Never clear" path={["clear", "except"]}>
        <Select
          label="Never clear the results of a tool"
          value=""
          options={[["", "Add a tool…"], ...others.map((tool) => [tool, tool] as const)]}
          onChange={(tool) => set([...except, tool])}
        />
      </Field>
      {except.map((tool) => (
        <div key={tool} class="rule">
          <span class="clip">{tool}</span>
          <IconButton
            icon="close"
            label={`Clear the results of ${tool} again`}
            onClick={() => set(except.filter((each) => each !== tool))}
          />
        </div>
      ))}
    </>
  );
}
