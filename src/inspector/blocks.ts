/** A message's whole content, laid out for reading. */
import { prettyJson, stringifyJson } from "../base/json";
import type { Block } from "./protocol";
import { embedded, isBlank, type CallPart, type Part } from "../transcript/parts";
import type { ToolDefinition } from "../transcript/transcript";
import { fileOf } from "../transcript/arguments";
import { diffOf } from "./edits";

const formatted = (text: string) => prettyJson(text) ?? text;

export function blocksOf(parts: readonly Part[]): Block[] {
  return parts.flatMap((part): Block[] => {
    switch (part.kind) {
      case "result":
        return blocksOf(part.content);
      case "call":
        return [...diffBlocks(part), { label: `Call to ${part.tool}`, text: formatted(part.args) }];
      case "reasoning":
        return [{ label: "Reasoning", text: part.text || "(not stored as text)" }];
      case "opaque":
        return [{ label: `Block of type ${part.label}`, text: formatted(part.text) }];
      case "image":
        return [
          embedded(part)
            ? { label: "Image", text: "", image: part.url }
            : { label: "Linked image, not fetched", text: part.url },
        ];
      case "text":
        return isBlank(part) ? [] : [{ text: formatted(part.text) }];
    }
  });
}

function diffBlocks(call: CallPart): Block[] {
  const diff = diffOf(call);
  return diff.length > 0
    ? [{ label: fileOf(call) ?? "Edit", text: diff.join("\n"), isDiff: true }]
    : [];
}

export function toolBlocks(tools: readonly ToolDefinition[]): Block[] {
  return tools.map(({ name, raw }) => ({ label: name, text: stringifyJson(raw, 2) }));
}

export function blocksAsText(blocks: readonly Block[]): string {
  return blocks
    .filter(({ isDiff }) => !isDiff)
    .map(({ label, text }) => (label ? `[${label}]\n${text}\n` : `${text}\n`))
    .join("\n");
}
