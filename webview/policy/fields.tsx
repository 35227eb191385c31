import type { ComponentChildren } from "preact";
import type { JsonPath } from "../../src/base/error";
import { formatCount, formatShare, formatShort, listOf } from "../../src/base/wording";
import { faultInCount, parseCount } from "../../src/inspector/counts";
import { isShare, markOf } from "../../src/policy/resolve";
import { Checkbox, Icon, Select, Slider, TextField } from "../controls";
import { kept } from "../state/kept";
import { edit, editScope, overriders, shown } from "./draft";

const openSections = kept<string[]>("sections", []);

interface SectionProps {
  title: string;
  /** What it is set to, in a word or two. */
  state?: string | false;
  children: ComponentChildren;
}

/** Settings that are folded away, and not rendered until they are asked for. */
export function Section({ title, state, children }: SectionProps) {
  const others = openSections.value.filter((each) => each !== title);
  const isOpen = others.length < openSections.value.length;
  return (
    <section class="folded">
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => (openSections.value = isOpen ? others : [...others, title])}
      >
        <Icon name={isOpen ? "chevron-down" : "chevron-right"} />
        {title}
      </button>
      <span class="state muted clip">{state}</span>
      {isOpen && <div>{children}</div>}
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
        {label && <span class="field-label clip">{label}</span>}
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
        onInput={onInput ?? ((next) => edit(path, next))}
      />
      <span class="reading">{format(value)}</span>
    </Field>
  );
}

interface ChoiceProps<Value extends string> {
  label: string;
  /** What a screen reader calls it, where the label alone would be unclear. */
  name?: string;
  path: JsonPath;
  value: Value;
  options: readonly (readonly [Value, string])[];
}

/** A list for one key of the policy. An empty value removes the key. */
export function Choice<Value extends string>({
  label,
  name = label,
  path,
  ...list
}: ChoiceProps<Value>) {
  return (
    <Field label={label} path={path}>
      <Select label={name} {...list} onChange={(value) => edit(path, value || undefined)} />
    </Field>
  );
}

interface FlagProps {
  path: JsonPath;
  checked: boolean;
  children: ComponentChildren;
}

/** A checkbox for one key of the policy. */
export function Flag({ path, ...checkbox }: FlagProps) {
  return (
    <Field path={path}>
      <Checkbox {...checkbox} onChange={(on) => edit(path, on)} />
    </Field>
  );
}

/** A checkbox that switches a whole rule on or off. */
export function Switch({ path, ...checkbox }: FlagProps) {
  const toggle = (on: boolean) => editScope({ path, value: on && {}, switchesOn: on });
  return (
    <Field>
      <Checkbox {...checkbox} onChange={toggle} />
    </Field>
  );
}

interface TextProps {
  label: string;
  path: JsonPath;
  value: string;
  placeholder?: string;
}

/** A field for some text. Emptying it removes the key. */
export function Text({ path, ...field }: TextProps) {
  return (
    <Field path={path}>
      <TextField {...field} onCommit={(text) => edit(path, text || undefined)} />
    </Field>
  );
}

interface CountProps {
  label: string;
  path: JsonPath;
  value: number | false | undefined;
  least: number;
  placeholder?: string;
  /** Whether "off" may be typed, for false. */
  canBeOff?: boolean;
}

/** A field for a count. Emptying it removes the key. */
export function Count({ label, path, value: previewed, least, placeholder, canBeOff }: CountProps) {
  const value = shown(path, previewed);
  const isOff = (text: string) => canBeOff && /^off$/i.test(text);
  return (
    <Field path={path}>
      <TextField
        label={label}
        value={value === false ? "off" : value === undefined ? "" : formatCount(value)}
        placeholder={placeholder}
        check={(text) => (text && !isOff(text) ? faultInCount(text, least) : undefined)}
        onCommit={(text) => edit(path, isOff(text) ? false : parseCount(text))}
      />
    </Field>
  );
}

export function describeShare(share: number, ofTokens: number): string {
  return `${formatShare(share)} · ${formatShort(share * ofTokens)}`;
}

/** Where a slider shows a mark, which the file may give in tokens. */
export const shareOf = (mark: number, budgetTokens: number) =>
  isShare(mark) ? mark : markOf(mark, budgetTokens) / budgetTokens;
