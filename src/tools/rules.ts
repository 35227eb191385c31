import type { Binding, ToolRule, ToolsPolicy } from "../policy/tools-schema";

export type Bindings = Readonly<Record<string, Binding>>;

/** One tool's rule, with the bindings that all tools share. */
export function ruleFor(
  { bind, each = {} }: ToolsPolicy,
  tool = "",
): ToolRule & { bind: Bindings } {
  const own = Object.hasOwn(each, tool) ? each[tool] : undefined;
  return { ...own, bind: { ...bind, ...own?.bind } };
}

export function allBindings({ bind, each = {} }: ToolsPolicy): [string, Binding][] {
  return [bind, ...Object.values(each).map((rule) => rule.bind)].flatMap((bindings) =>
    Object.entries(bindings ?? {}),
  );
}

/** A value written in a policy is no secret unless it says so. */
export const isSecret = ({ secret, value }: Binding) => secret ?? value === undefined;

/** `value` with each secret that a policy spells out left to the caller, so that it can be recorded. */
export function withoutSecrets<T>(value: T): T {
  const scrub = (key: string, each: unknown) => {
    // What must never be visible is often a secret, and changes no view.
    if (key === "neverVisible" && Array.isArray(each)) return undefined;
    if (key !== "bind") return each;
    const bindings = Object.entries(each as Bindings).map(([name, binding]) => [
      name,
      binding?.secret && binding.value !== undefined ? { caller: true } : binding,
    ]);
    return Object.fromEntries(bindings) as unknown;
  };
  return JSON.parse(JSON.stringify(value, scrub)) as T;
}
