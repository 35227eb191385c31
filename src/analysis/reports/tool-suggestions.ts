import { plural } from "../../base/wording";
import type { PolicyEdit } from "../../policy/edits";
import type { ToolsPolicy } from "../../policy/tools-schema";
import { ruleFor } from "../../tools/rules";
import { suggestedBinding } from "../../tools/suggested-binding";
import type { ToolLine } from "./tool-report";
import type { ToolUse } from "./tool-use";

/** Fewer calls than this show no pattern. */
const FEWEST_CALLS = 3;

export interface Suggestion {
  kind: "constant-parameter" | "unused-fields" | "never-called" | "always-together";
  tool: string;
  message: string;
  /** The change to the policy that takes it up, where a policy can. */
  edit?: PolicyEdit;
}

export function suggestRules(
  tools: readonly ToolLine[],
  uses: ReadonlyMap<string, ToolUse>,
  rules: ToolsPolicy,
): Suggestion[] {
  return [...tools.flatMap((tool) => [...suggestFor(tool, rules)]), ...companions(uses)];
}

function* suggestFor(
  { name: tool, calls, parameters, fields }: ToolLine,
  rules: ToolsPolicy,
): Generator<Suggestion> {
  const rule = ruleFor(rules, tool);
  const path = ["tools", "each", tool];
  if (calls === 0 && !rule.hide) {
    yield {
      kind: "never-called",
      tool,
      message: `${tool} is never called.`,
      edit: { path: [...path, "hide"], value: true },
    };
  }
  for (const parameter of calls >= FEWEST_CALLS ? parameters : []) {
    const { name, isBound, constant } = parameter;
    if (isBound || constant === undefined) continue;
    const message = `${name} is the same in all ${calls} calls to ${tool}.`;
    yield {
      kind: "constant-parameter",
      tool,
      message,
      edit: { path: [...path, "bind", name], value: suggestedBinding(parameter) },
    };
  }
  const used = fields.filter(({ isUsedLater }) => isUsedLater);
  if (!rule.select && used.length < fields.length) {
    const message = `No later reply or call uses ${fields.length - used.length} of the ${plural(fields.length, "field")} that ${tool} returns.`;
    const edit =
      used.length > 0
        ? { path: [...path, "select"], value: used.map((field) => field.path) }
        : undefined;
    yield { kind: "unused-fields", tool, message, edit };
  }
}

/** Pairs of tools where each call to the first is followed at once by one to the second, and only then. */
function* companions(uses: ReadonlyMap<string, ToolUse>): Generator<Suggestion> {
  const order = [...uses.values()]
    .flatMap(({ calls }) => calls)
    .sort(
      (a, b) =>
        a.message.index - b.message.index ||
        a.message.parts.indexOf(a.part) - b.message.parts.indexOf(b.part),
    )
    .map(({ part }) => part.tool);
  for (const [tool, { calls }] of uses) {
    const [next, ...others] = new Set(
      order.flatMap((name, at) => (name === tool ? [order[at + 1]] : [])),
    );
    if (calls.length < FEWEST_CALLS || !next || next === tool || others.length > 0) continue;
    if (uses.get(next)?.calls.length !== calls.length) continue;
    yield {
      kind: "always-together",
      tool,
      message: `All ${calls.length} calls to ${tool} are followed by ${next}. One tool could do both.`,
    };
  }
}
