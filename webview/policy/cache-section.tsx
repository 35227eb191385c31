import type { Settings } from "../../src/policy/presets";
import { Choice, Section } from "./fields";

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
      <Choice
        label="Breakpoints"
        path={["cache", "breakpoints"]}
        value={cache.breakpoints}
        options={BREAKPOINTS}
      />
      <Choice
        label="Lifetime"
        path={["cache", "ttl"]}
        value={cache.ttl ?? ""}
        options={LIFETIMES}
      />
    </Section>
  );
}
