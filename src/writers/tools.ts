import { omit, type JsonObject } from "../base/json";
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
    const key = membersKeyOf(group) ?? "";
    // What has no name is the group's own tools, which the provider runs.
    const members = tools
      .filter((other) => groupOf(other) === group)
      .map(write)
      .filter(({ name }) => name);
    return [members.length > 0 ? { ...group, [key]: members } : omit(group, [key])];
  });
}
