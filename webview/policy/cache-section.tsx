import type { Settings } from "../../src/policy/presets";
import { Select } from "../controls";
import { edit } from "./draft";
import { Field, Section } from "./fields";

const BREAKPOINTS = [
  ["stable", "Stable"],
  ["last", "At the end only"],
  ["none", "None"],
] as const;

const LIFETIMES = [
  ["", "As recorded"],
  ["5m", "5 minutes"],
  ["1h", "1 hour"],
] as const;

export function CacheSection({ cache }: Pick<Settings, "cache">) {
  return (
    <Section title="Prompt cache" state={cache.ttl}>
      <Field label="Breakpoints" path={["cache", "breakpoints"]}>
        <Select
          label="Breakpoints"
          value={cache.breakpoints}
          options={BREAKPOINTS}
          onChange={(value) => edit([["cache", "breakpoints"], value])}
        />
      </Field>
      <Field label="Lifetime" path={["cache", "ttl"]}>
        <Select
          label="Lifetime"
          value={cache.ttl ?? ""}
          options={LIFETIMES}
          onChange={(value) => edit([["cache", "ttl"], value || undefined])}
        />
      </Field>
    </Section>
  );
}
