import type { JsonObject } from "../base/json";
import { membersKeyOf, type ToolDefinition } from "../transcript/transcript";

/** Puts definitions back in the groups that the provider was given them in. */
export function inGroups(
  tools: readonly ToolDefinition[],
  write: (tool: ToolDefinition) => JsonObject,
  groupOf: (tool: ToolDefinition) => JsonObject | undefined,
): JsonObject[] {
  return tools.flatMap((tool) => {
    const group = groupOf(tool);
    if (!group) return [write(tool)];
    if (tools.find((other) => groupOf(other) === group) !== tool) return [];
    const members = tools.filter((other) => groupOf(other) === group);
    return [{ ...group, [membersKeyOf(group) ?? ""]: members.map(write) }];
  });
}
