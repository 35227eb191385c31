/** Fields that several formats write alike. */
import { InputError, within, type JsonPath, type Place } from "../../base/error";
import {
  asArray,
  asObject,
  asString,
  dig,
  isObject,
  stringifyJson,
  tryParseJson,
  type JsonObject,
} from "../../base/json";
import type { TranscriptBuilder } from "../../transcript/builder";
import { textPart, type Content, type OpaquePart } from "../../transcript/parts";
import type { InnerUsage, Usage } from "../../transcript/transcript";

export function expectObject(value: unknown, place: Place, what: string): JsonObject {
  if (!isObject(value)) throw new InputError(place, `expected ${what} to be an object`);
  return value;
}

/** The message's role, looked up without regard to case. */
export function readRole<T>(message: JsonObject, roles: ReadonlyMap<string, T>, place: Place): T {
  const role = roles.get(readKeyword(message.role));
  if (role !== undefined) return role;
  const found = message.role === undefined ? "no role" : `the role ${stringifyJson(message.role)}`;
  throw new InputError(
    place,
    `this message has ${found}; expected ${[...roles.keys()].join(", ")}`,
  );
}

/** Text as it is, and any other value as its JSON. */
export function asText(value: unknown): string {
  return asString(value) ?? (value === undefined || value === null ? "" : stringifyJson(value));
}

/** A message's content, which is absent, or is text, or is a list of parts. */
export function readContentWith(readPart: (part: unknown) => Content, content: unknown): Content[] {
  if (content === undefined || content === null) return [];
  return asArray(content)?.map(readPart) ?? [textPart(asText(content))];
}

/** A value that may have been stored as its JSON text. */
export const decoded = (value: unknown) =>
  typeof value === "string" ? (tryParseJson(value) ?? value) : value;

const ENCODED_DATA = /"(?:data:[^,"]{0,100},)?[A-Za-z0-9+/=_-]{256}[^"\s\\]*"/g;

export function readOpaque(block: unknown): OpaquePart {
  const label = asString(dig(block, "type")) ?? "unknown";
  const text = stringifyJson(block).replace(ENCODED_DATA, '"(encoded data)"');
  return { kind: "opaque", label, text, file: fileIn(block), raw: asObject(block) };
}

const FILE_TYPES = /^(?:input_)?(?:document|file|image|audio|video)\b|^(?:document|video)_url$/;
const GEMINI_KEYS = ["inlineData", "inline_data", "fileData", "file_data"];

/** The file that a block holds or refers to, in the form of any provider. */
function fileIn(value: unknown): OpaquePart["file"] {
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

/** An ISO date, or seconds or milliseconds since the epoch. */
export function readTime(value: unknown): number | undefined {
  // 1e11 is 1973 in milliseconds and the year 5138 in seconds.
  const time =
    typeof value === "number"
      ? value * (value < 1e11 ? 1000 : 1)
      : Date.parse(asString(value) ?? "");
  return time > 0 && time < 1e14 ? time : undefined;
}

/** The usage with its model and its cost in dollars. Agents write 0 where they know no price. */
export function withCost(
  usage: Usage | undefined,
  dollars: unknown,
  model?: unknown,
): InnerUsage | undefined {
  const cost = Number(asText(dollars));
  return (
    usage && {
      ...usage,
      ...(cost > 0 && cost < 1e9 && { cost }),
      ...(typeof model === "string" && { model }),
    }
  );
}

/** A word such as a role or a type, trimmed and in lower case so that it can be compared. */
export const readKeyword = (value: unknown) => asString(value)?.trim().toLowerCase() ?? "";

/** Reads each entry of a log's list. One that cannot be read is reported, and the rest go on. */
export function readEach(
  { list = [], path = [] }: { list?: readonly unknown[]; path?: JsonPath } = {},
  builder: TranscriptBuilder,
  place: Place,
  read: (entry: unknown, builder: TranscriptBuilder, place: Place) => void,
): void {
  list.forEach((entry, index) =>
    builder.tolerate(() => read(entry, builder, within(place, ...path, index))),
  );
}
