/** The blocks that hold a file or refer to one, in the form of any provider. */
import { asObject, asString } from "../../base/json";
import type { OpaquePart } from "../../transcript/parts";

const FILE_TYPES = /^(?:input_)?(?:document|file|image|audio|video)\b|^(?:document|video)_url$/;
const GEMINI_KEYS = ["inlineData", "inline_data", "fileData", "file_data"];

export function fileIn(value: unknown): OpaquePart["file"] {
  const block = asObject(value) ?? {};
  const type = asString(block.type);
  const holder =
    type === undefined
      ? GEMINI_KEYS.map((key) => asObject(block[key])).find(Boolean)
      : FILE_TYPES.test(type) && (asObject(block.source ?? block.file ?? block[type]) ?? block);
  // Anthropic's documents may be plain text, which is counted as it is.
  if (!holder || holder.type === "text" || holder.type === "content") return undefined;

  const source = asString(holder.data ?? holder.file_data) ?? "";
  const [header = "", declared] = /^data:([^;,]*)[^,]*,/.exec(source) ?? [];
  const named = holder.media_type ?? holder.mediaType ?? holder.mimeType ?? holder.mime_type;
  const kind = /image|audio|video/.exec(type ?? "")?.[0];
  return {
    mediaType: declared ?? asString(named) ?? (kind ? `${kind}/*` : "application/pdf"),
    data: /^https?:/.test(source) ? undefined : source.slice(header.length) || undefined,
  };
}
