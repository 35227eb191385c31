import { isObject, mapValues } from "../base/json";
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

/** A copy that can be recorded: each secret value in a policy becomes `{ caller: true }`. */
export function withoutSecrets<T>(value: T): T {
  const scrub = (key: string, each: unknown) => {
    // The texts in `neverVisible` are often secrets, and no view depends on them.
    if (key === "neverVisible" && Array.isArray(each)) return undefined;
    // A bound value may have a key of this name too.
    if (key !== "bind" || !isObject(each)) return each;
    return mapValues(each as Bindings, (_, binding) =>
      binding?.secret && binding.value !== undefined ? { caller: true } : binding,
    );
  };
  return JSON.parse(JSON.stringify(value, scrub)) as T;
}
