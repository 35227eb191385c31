/** The names and groups under which tools are sent. */
import { omit, type JsonObject } from "../base/json";
import { takeName } from "../base/names";
import { membersKeyOf, type Dialect, type ToolDefinition } from "../transcript/transcript";
import { isCallers, type View } from "./view";

const VALID_NAME = /^[\w-]{1,64}$/;

/** The name under which a tool is sent. */
export type NameOf = (tool: string) => string;

/** A participant's or tool's name, changed only if the provider would refuse it. */
export function safeName(name: string, valid = VALID_NAME): string {
  return valid.test(name)
    ? name
    : name
        .replace(/[^\w-]/g, "_")
        .replace(/^(?![a-z_])/i, "_")
        .slice(0, 64);
}

/** Gives tools safe names, keeping apart those that `safeName` would make the same. A caller's own stay. */
export function toolNamer(view: View, dialect: Dialect, valid = VALID_NAME): NameOf {
  const names = new Map<string, string>();
  const taken = new Set(view.tools.map(({ name }) => name));
  for (const tool of view.tools.filter(({ name }) => !valid.test(name))) {
    const isOwn = tool.dialect === dialect && isCallers(view, dialect);
    names.set(tool.name, isOwn ? tool.name : takeName(safeName(tool.name, valid), taken));
  }
  return (name) => names.get(name) ?? safeName(name, valid);
}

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
