/** Form controls. Only this module knows the toolkit, so replacing that is a change to one file. */
import {
  provideVSCodeDesignSystem,
  vsCodeButton,
  vsCodeCheckbox,
  vsCodeDropdown,
  vsCodeOption,
} from "@vscode/webview-ui-toolkit";
import { h, type ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { once } from "../src/base/remember";

/** Registering is slow and the first rows need no controls, so it waits for the first control. */
const register = once(() =>
  provideVSCodeDesignSystem().register(
    vsCodeButton(),
    vsCodeCheckbox(),
    vsCodeDropdown(),
    vsCodeOption(),
  ),
);

type Field = HTMLElement & { value: string; checked: boolean };
const fieldOf = (event: Event) => event.currentTarget as Field;

function toolkit(tag: string, props: Record<string, unknown>, children?: ComponentChildren) {
  register();
  return h(`vscode-${tag}`, props, children);
}

export function Icon({ name }: { name: string }) {
  return <span class={`codicon codicon-${name}`} aria-hidden="true" />;
}

interface ButtonProps {
  onClick: () => void;
  disabled?: boolean;
  title?: string;
}

export function Button({
  children,
  primary,
  ...props
}: ButtonProps & { children: ComponentChildren; primary?: boolean }) {
  return toolkit("button", { ...props, appearance: primary ? "primary" : "secondary" }, children);
}

export function IconButton({
  icon,
  label,
  keys,
  pressed,
  ...props
}: ButtonProps & { icon: string; label: string; keys?: string; pressed?: boolean }) {
  return (
    <button
      type="button"
      class="icon-button"
      aria-label={label}
      aria-pressed={pressed}
      title={keys ? `${label} (${keys})` : label}
      {...props}
    >
      <Icon name={icon} />
    </button>
  );
}

export function Link({ children, ...props }: ButtonProps & { children: ComponentChildren }) {
  return (
    <button type="button" class="link" {...props}>
      {children}
    </button>
  );
}

export function Checkbox({
  checked,
  disabled,
  onChange,
  children,
}: {
  checked: boolean;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
  children: ComponentChildren;
}) {
  // The toolkit also reports changes that we made ourselves, which it has drawn before we render.
  const shown = useRef(checked);
  shown.current = checked;
  const onchange = (event: Event) =>
    fieldOf(event).checked !== shown.current && onChange(fieldOf(event).checked);
  return toolkit("checkbox", { checked, disabled, onchange }, children);
}

interface SelectProps<Value extends string> {
  label: string;
  value: Value;
  options: readonly (readonly [Value, string])[];
  onChange: (value: Value) => void;
}

export function Select<Value extends string>({
  label,
  value,
  options,
  onChange,
}: SelectProps<Value>) {
  const onchange = (event: Event) =>
    fieldOf(event).value !== value && onChange(fieldOf(event).value as Value);
  return toolkit(
    "dropdown",
    // The toolkit loses its place when options change, so then it is made anew.
    { key: JSON.stringify(options), "aria-label": label, value, onchange },
    options.map(([option, text]) =>
      toolkit("option", { value: option, selected: option === value }, text),
    ),
  );
}

interface TextFieldProps {
  label: string;
  value: string;
  placeholder?: string;
  /** What is wrong with some text, if anything is. It then stays in the field, and is not committed. */
  check?: (text: string) => string | undefined;
  /** Called on Enter and on leaving the field. */
  onCommit: (text: string) => void;
}

/** The toolkit's text field cannot say what is wrong with its text. */
export function TextField({ label, value, placeholder, check, onCommit }: TextFieldProps) {
  const ref = useRef<HTMLInputElement>(null);
  const id = useId();
  const [fault, setFault] = useState<string>();
  const [resets, setResets] = useState(0);
  // After a commit the field shows what came of it.
  useLayoutEffect(() => {
    if (ref.current) ref.current.value = value;
    setFault(undefined);
  }, [value, resets]);
  const commit = (text: string) => {
    const found = check?.(text);
    if (found) return setFault(found);
    onCommit(text);
    setResets(resets + 1);
  };
  return (
    <div class="text-field">
      <label class="field-label" for={id}>
        {label}
      </label>
      <input
        ref={ref}
        id={id}
        type="text"
        spellcheck={false}
        placeholder={placeholder}
        aria-invalid={fault !== undefined}
        aria-describedby={fault && `${id}-fault`}
        onChange={({ currentTarget }) => commit(currentTarget.value.trim())}
        onKeyDown={({ key }) => key === "Escape" && setResets(resets + 1)}
      />
      {fault && (
        <div id={`${id}-fault`} class="fault" role="alert">
          {fault}
        </div>
      )}
    </div>
  );
}

/** Commits the field that is being typed in, as leaving it would. */
export function commitTyping(): void {
  const field = document.activeElement;
  if (!(field instanceof HTMLInputElement)) return;
  field.blur();
  field.focus();
}

interface SliderProps {
  label: string;
  value: number;
  min: number;
  max: number;
  step?: number;
  valueText: string;
  onInput: (value: number) => void;
}

/** The toolkit has no slider. */
export function Slider({ label, valueText, onInput, ...range }: SliderProps) {
  return (
    <input
      type="range"
      aria-label={label}
      aria-valuetext={valueText}
      {...range}
      style={{ "--filled": `${(100 * (range.value - range.min)) / (range.max - range.min)}%` }}
      onInput={({ currentTarget }) => onInput(currentTarget.valueAsNumber)}
    />
  );
}
