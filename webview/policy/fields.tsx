import type { ComponentChildren } from "preact";
import type { JsonPath } from "../../src/base/error";
import { formatShare, formatShort, listOf } from "../../src/base/wording";
import { isShare, markOf } from "../../src/policy/resolve";
import { Slider } from "../controls";
import { edit, overriders, shown } from "./draft";

export function Section({
  title,
  children,
}: {
  title: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

/** One line of the panel. With a path, it says which agents set that for themselves. */
export function Field({
  label,
  path,
  children,
}: {
  label?: string;
  path?: JsonPath;
  children: ComponentChildren;
}) {
  const agents = path ? overriders(path) : [];
  return (
    <>
      <div class="field">
        {label && <span class="field-label">{label}</span>}
        {children}
      </div>
      {agents.length > 0 && <p class="hint">Set separately for {listOf(agents)}</p>}
    </>
  );
}

interface RangeProps {
  label: string;
  path: JsonPath;
  value: number;
  min: number;
  max: number;
  step?: number;
  format?: (value: number) => string;
  onInput?: (value: number) => void;
}

/** A slider for one number of the policy, which previews as it moves. */
export function Range({
  label,
  path,
  value: previewed,
  max,
  format = String,
  onInput,
  ...range
}: RangeProps) {
  const value = shown(path, previewed);
  return (
    <Field label={label} path={path}>
      <Slider
        label={label}
        value={value}
        max={Math.max(max, value)}
        {...range}
        valueText={format(value)}
        onInput={onInput ?? ((next) => edit([path, next]))}
      />
      <span class="reading">{format(value)}</span>
    </Field>
  );
}

/** A count of tokens as people type it: 32000, 32,000, 32k or 1M. */
export function parseTokens(text: string): number | undefined {
  const [, digits, unit = ""] =
    /^(\d+(?:\.\d+)?)\s*([km]?)$/i.exec(text.replace(/[,_ ](?=\d{3})/g, "")) ?? [];
  const tokens = Number(digits) * ({ k: 1e3, m: 1e6 }[unit.toLowerCase()] ?? 1);
  return tokens >= 1 && (unit || !digits?.includes(".")) ? Math.round(tokens) : undefined;
}

export function describeShare(share: number, ofTokens: number): string {
  return `${formatShare(share)} · ${formatShort(share * ofTokens)}`;
}

/** Where a slider shows a mark, which the file may give in tokens. */
export const shareOf = (mark: number, budgetTokens: number) =>
  isShare(mark) ? mark : markOf(mark, budgetTokens) / budgetTokens;
