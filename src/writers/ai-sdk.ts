/** Writes a view as the AI SDK's model messages. Parts that came from it are patched. */
import { asObject, dig, omit, type JsonObject } from "../base/json";
import {
  embedded,
  isBlank,
  joinText,
  type Content,
  type Part,
  type ResultPart,
} from "../transcript/parts";
import type { Utterance } from "../transcript/transcript";
import { toolNamer, type NameOf } from "./names";
import {
  argumentsOf,
  breaksAfterSystem,
  cacheControl,
  contentOf,
  EMPTY_SCHEMA,
  ownFields,
  spokenContent,
  type View,
} from "./view";

export function writeAiSdk(view: View): JsonObject {
  const nameOf = toolNamer(view.tools);
  const { kind, after = [] } = view.cache ?? {};
  const messages: JsonObject[] = [];

  view.messages.forEach((message, at) => {
    const own = message.dialect === "ai-sdk";
    const isPlain =
      message.role === "system" ||
      (own && typeof message.raw?.content === "string" && message.role !== "tool");
    const content = isPlain ? joinText(contentOf(message.parts)) : writeParts(message, nameOf);
    if (content.length === 0) return;
    const previous = messages.at(-1);
    const isMarked = kind === "blocks" && (after.includes(at) || breaksAfterSystem(view, at));
    const raw = own ? message.raw : undefined;
    const written = { ...raw, role: message.role, content };
    // The results of one reply were one message, and become one again.
    const joins =
      message.role === "tool" &&
      previous?.role === "tool" &&
      !dig(previous, "providerOptions", "anthropic", "cacheControl");
    if (joins)
      written.content = [
        ...(messages.pop()?.content as JsonObject[]),
        ...(content as JsonObject[]),
      ];
    messages.push(
      kind === "blocks"
        ? withCacheControl(written, isMarked ? cacheControl(view) : undefined)
        : written,
    );
  });

  const tools = view.tools.map(
    ({ name, description, parameters = EMPTY_SCHEMA }) =>
      [nameOf(name), { description, inputSchema: parameters }] as const,
  );
  return {
    model: view.model,
    ...ownFields(view, "ai-sdk"),
    messages,
    ...(tools.length > 0 && { tools: Object.fromEntries(tools) }),
  };
}

function withCacheControl(message: JsonObject, cacheControl: JsonObject | undefined): JsonObject {
  const options = asObject(message.providerOptions);
  if (!cacheControl && !dig(options, "anthropic", "cacheControl")) return message;
  return {
    ...message,
    providerOptions: { ...options, anthropic: { ...asObject(options?.anthropic), cacheControl } },
  };
}

function writeParts({ role, parts, dialect, edited }: Utterance, nameOf: NameOf): JsonObject[] {
  const own = dialect === "ai-sdk";
  const written = parts.flatMap((part: Part): JsonObject[] => {
    const raw = own ? part.raw : undefined;
    switch (part.kind) {
      case "call":
        return [
          {
            ...raw,
            type: "tool-call",
            toolCallId: part.uniqueId,
            toolName: nameOf(part.tool),
            input: (!part.edited && raw?.input) || argumentsOf(part),
          },
        ];
      case "result":
        return role === "tool"
          ? [writeResult(part, raw, nameOf)]
          : spokenContent(part).map((each) => writeContent(each, own));
      case "reasoning":
        return raw ? [raw] : [];
      default:
        return isBlank(part) ? [] : [writeContent(part, own)];
    }
  });
  return edited && role === "assistant" ? written.map(withoutItemId) : written;
}

/** With its id, OpenAI would use its stored copy of an edited item, and want the reasoning before it. */
function withoutItemId(part: JsonObject): JsonObject {
  const openai = asObject(dig(part, "providerOptions", "openai"));
  if (!openai || part.type === "reasoning") return part;
  return {
    ...part,
    providerOptions: { ...asObject(part.providerOptions), openai: omit(openai, ["itemId"]) },
  };
}

function writeContent(part: Content, own: boolean): JsonObject {
  if (own && part.raw) return part.raw;
  return part.kind === "image"
    ? { type: "image", image: part.url }
    : { type: "text", text: part.text };
}

function writeResult(result: ResultPart, raw: JsonObject | undefined, nameOf: NameOf): JsonObject {
  const output = (!result.edited && raw?.output) || writeOutput(result);
  return {
    ...raw,
    type: "tool-result",
    toolCallId: result.call?.uniqueId,
    toolName: nameOf(result.tool ?? ""),
    output,
  };
}

function writeOutput(result: ResultPart): JsonObject {
  const content = spokenContent(result);
  if (content.every(({ kind }) => kind !== "image"))
    return { type: result.isError ? "error-text" : "text", value: joinText(content) };
  const value = content.map((part) => {
    if (part.kind !== "image") return { type: "text", text: part.text };
    const image = embedded(part);
    return image ? { type: "image-data", ...image } : { type: "image-url", url: part.url };
  });
  return { type: "content", value };
}
