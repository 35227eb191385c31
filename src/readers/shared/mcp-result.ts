/** The result of an MCP `callTool`, which a program has written out whole as a tool's text. */
import {
  asArray,
  asObject,
  asString,
  dig,
  isSameJson,
  stringifyJson,
  tryParseJson,
} from "../../base/json";
import { rememberWeakly } from "../../base/remember";
import { textPart, type Content, type ResultPart } from "../../transcript/parts";

/** The protocol's own keys, in either of the ways that its SDKs write them. */
const KEY = /^(?:content|structured_?content|is_?error|result_?type|_?meta)$/i;
const START = /^\s*\{\s*"(?:content|structured_?content|is_?error|result_?type|_?meta)"/i;

/** The result with what the server returned in place of the wrapping. The same object if it has none. */
export const unwrapMcp = rememberWeakly((result: ResultPart): ResultPart => {
  const [only, ...others] = result.content;
  if (result.isFixed || only?.kind !== "text" || others.length > 0) return result;
  if (!START.test(only.text)) return result;
  const wrapper = asObject(tryParseJson(only.text)) ?? {};
  const content = asArray(wrapper.content)?.map(readBlock);
  if (!content?.every((each) => each !== undefined)) return result;
  if (!Object.keys(wrapper).every((key) => KEY.test(key))) return result;

  const data = wrapper.structuredContent ?? wrapper.structured_content;
  if (data && !isRepeatedIn(content, data)) content.push(textPart(stringifyJson(data)));
  const isError = result.isError || (wrapper.isError ?? wrapper.is_error) === true || undefined;
  return content.length > 0 ? { ...result, content, isError, edited: true } : result;
});

function readBlock(block: unknown): Content | undefined {
  const type = dig(block, "type");
  const body = type === "resource" ? dig(block, "resource") : block;
  const [text, uri] = [asString(dig(body, "text")), asString(dig(body, "uri"))];
  const mediaType = asString(dig(body, "mimeType") ?? dig(body, "mime_type"));
  const data = asString(dig(body, "data") ?? dig(body, "blob"));
  if (type === "resource_link") return textPart(stringifyJson(block));
  if (type !== "text" && type !== "image" && type !== "audio" && type !== "resource") return;
  if (text !== undefined) return textPart(text);
  if (data === undefined) return;
  return mediaType?.startsWith("image/")
    ? { kind: "image", url: `data:${mediaType};base64,${data}` }
    : textPart(
        `[${[mediaType ?? "A file", uri].filter(Boolean).join(" at ")}, which cannot be shown]`,
      );
}

/** A server that returns data also returns it as text. Some wrap a plain value or a list in `result`. */
function isRepeatedIn(content: readonly Content[], data: unknown): boolean {
  const texts = content.flatMap((each) => (each.kind === "text" ? [each.text] : []));
  const values = texts.map((text) => tryParseJson(text) ?? text);
  const inner = Object.keys(asObject(data) ?? {}).length === 1 ? dig(data, "result") : undefined;
  return [...values, ...texts, values].some(
    (value) => isSameJson(value, data) || (inner !== undefined && isSameJson(value, inner)),
  );
}
