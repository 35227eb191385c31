import type { ToolLine } from "../../src/analysis/reports/tool-report";
import type { PolicyChange } from "../../src/policy/changes";

type Field = ToolLine["fields"][number];

/** A tool's `select` with one field ticked or unticked. With none ticked, it keeps nothing. */
export function keeping(
  { path, keptBy }: Field,
  isKept: boolean,
  fields: readonly Field[],
  select: readonly string[] | undefined,
): Pick<PolicyChange, "value" | "was"> {
  const was = select ?? fields.map((field) => field.path);
  if (isKept) return { was, value: [...was, path] };
  // A path that kept several fields gives way to those of the others.
  const others = fields.filter((field) => keptBy && field.keptBy === keptBy && field.path !== path);
  const rest = was.filter((each) => each !== (keptBy ?? path));
  return { was, value: [...rest, ...others.map((field) => field.path)] };
}
