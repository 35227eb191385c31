import { plural } from "../../src/base/wording";
import type { ProtectRule } from "../../src/policy/schema";
import { IconButton, Select, TextField } from "../controls";
import { ready } from "../state/inspector";
import { editScope } from "./draft";
import { Field, Section } from "./fields";

function describeRule({ role, matching, tool, message, latest }: ProtectRule): string {
  const words = [
    !message && !role && !tool && "messages",
    message && `message ${message}`,
    role && (role === "user" ? "typed messages" : `${role} messages`),
    tool && `${tool} results`,
    matching && `with “${matching}”`,
    latest && `(latest ${latest})`,
  ];
  return words.filter(Boolean).join(" ");
}

export function ProtectSection({ rules }: { rules: readonly ProtectRule[] }) {
  const set = (value: ProtectRule[]) => editScope({ path: ["protect"], value, was: rules });
  const add = (rule: ProtectRule) => set([...rules, rule]);
  const tools = ready.value?.transcript.toolNames ?? [];
  const offers = [
    { role: "user" } as const,
    ...tools.flatMap((tool) => [{ tool, latest: 1 }, { tool }]),
  ]
    .map((rule) => [JSON.stringify(rule), describeRule(rule)] as const)
    .filter(([, words]) => !rules.some((rule) => describeRule(rule) === words));
  return (
    <Section title="Protect" state={rules.length > 0 && plural(rules.length, "rule")}>
      {rules.map((rule, index) => (
        <div key={index} class="rule">
          <span class="clip" title={describeRule(rule)}>
            {describeRule(rule)}
          </span>
          <IconButton
            icon="close"
            label={`Stop protecting ${describeRule(rule)}`}
            onClick={() => set(rules.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Field label="Messages">
        <Select
          label="Protect messages"
          value=""
          options={[["", "Add a rule…"], ...offers]}
          onChange={(rule) => add(JSON.parse(rule) as ProtectRule)}
        />
      </Field>
      <Field path={["protect"]}>
        <TextField
          label="Containing"
          value=""
          placeholder="text, then Enter"
          onCommit={(matching) => matching && add({ matching })}
        />
      </Field>
    </Section>
  );
}
