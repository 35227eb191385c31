/** Anthropic content blocks, as the Messages API, Cline and Claude Code store them. */
import { asArray, asObject, asString, dig, stringifyJson, type JsonObject } from "../../base/json";
import {
  joinText,
  textPart,
  type Content,
  type Part,
  type ResultPart,
} from "../../transcript/parts";
import { readContentWith, readOpaque, asText } from "../shared/fields";

/** How Claude Code words a refusal with a reason, and the answers to a question it asked. */
const QUOTED_PERSON =
  /^(?:The user doesn't want to .{0,400}?(?:the user said|reason for the rejection):|User has answered your question)/s;

/** The blocks that we do not interpret, but know to be only for the model to read. */
const READABLE = /^(?:document|search_result|image|unknown)$/;

export function readBlocks(content: unknown): Part[] {
  return asArray(content)?.map(readBlock) ?? readContentWith(readContentBlock, content);
}

function readBlock(block: unknown): Part {
  const raw = asObject(block);
  switch (raw?.type) {
    case "tool_use": {
      const args = stringifyJson(raw.input ?? {});
      return { kind: "call", id: asText(raw.id), tool: asText(raw.name), args, raw };
    }
    case "tool_result":
      return readResult(raw);
    case "thinking":
    case "redacted_thinking":
      return { kind: "reasoning", text: asText(raw.thinking), raw };
    case "compaction":
      // One that failed has no content, and changes nothing.
      return { ...readOpaque(raw), compacts: Boolean(raw.content ?? raw.encrypted_content) };
    default:
      return readContentBlock(block);
  }
}

function readResult(raw: JsonObject): ResultPart {
  const content = readContentWith(readContentBlock, raw.content);
  return {
    kind: "result",
    callId: asText(raw.tool_use_id),
    content,
    isError: raw.is_error === true,
    quotesPerson: QUOTED_PERSON.test(joinText(content)),
    // Such as a reference, which keeps a deferred tool loaded.
    isFixed: content.some((part) => part.kind === "opaque" && !READABLE.test(part.label)),
    raw,
  };
}

function readContentBlock(block: unknown): Content {
  if (typeof block === "string") return textPart(block);
  const raw = asObject(block);
  if (raw?.type === "text") return { kind: "text", text: asText(raw.text), raw };
  // Cline's attachment, which is sent as text.
  if (raw?.type === "file" && typeof raw.content === "string") {
    return textPart(`<file_content path="${asText(raw.path)}">\n${raw.content}\n</file_content>`);
  }
  const url = raw?.type === "image" ? imageUrl(raw.source) : undefined;
  return url === undefined ? readOpaque(block) : { kind: "image", url, raw };
}

function imageUrl(source: unknown): string | undefined {
  const data = asString(dig(source, "data"));
  if (data === undefined) return asString(dig(source, "url"));
  return `data:${asText(dig(source, "media_type"))};base64,${data}`;
}
