import type { Node } from "jsonc-parser";
import type { JsonPath } from "../base/error";

/** Compact JSON of what `keeps` accepts. Values are copied from the text, so no number is rounded. */
export function pruneJson(
  text: string,
  node: Node,
  keeps: (path: JsonPath, node: Node) => boolean,
  path: JsonPath = [],
): string {
  const source = ({ offset, length }: Node) => text.slice(offset, offset + length);
  if (!node.children) return source(node);
  const members = node.children.flatMap((child, index) => {
    const [key, value] = node.type === "object" ? (child.children ?? []) : [undefined, child];
    const at = [...path, key ? String(key.value) : index];
    if (!value || !keeps(at, value)) return [];
    return [(key ? `${source(key)}:` : "") + pruneJson(text, value, keeps, at)];
  });
  return node.type === "object" ? `{${members.join(",")}}` : `[${members.join(",")}]`;
}
