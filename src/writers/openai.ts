/** OpenAI Chat. */
import { asArray, asObject, omit, type JsonObject } from "../base/json";
import {
  isCall,
  joinText,
  textPart,
  type CallPart,
  type Content,
  type ResultPart,
} from "../transcript/parts";
import { resultOf, type ToolDefinition, type Utterance } from "../transcript/transcript";
import type { PartEdit, RequestFormat, RequestItem } from "./format";
import { cacheFields, openAiMarks } from "./openai-cache";
import { safeName, toolNamer, type NameOf } from "./tools";
import { contentOf, EMPTY_SCHEMA, NO_OUTPUT, type View } from "./view";

const LONGEST_ID = 40;
const REASONING_KEYS = ["reasoning", "reasoning_content", "reasoning_details"];

export function openAiFormat(view: View): RequestFormat {
  const nameOf = toolNamer(view, "openai");
  const ids = new Map<string | undefined, string>();
  // A whole request may have its definitions in the legacy `functions`, where they are bare.
  const isLegacy =
    view.request?.dialect === "openai" && (view.body ?? view.request.body)?.functions;
  return {
    compose(message) {
      const result = message.role === "tool" ? resultOf(message) : undefined;
      if (!result) {
        for (const call of message.parts.filter(isCall))
          ids.set(call.uniqueId, callId(call, message));
        return writeMessage(message, nameOf);
      }
      return [writeResult(message, result, ids.get(result.call?.uniqueId) ?? result.callId)];
    },
    patch(item, edits, said) {
      const content = contentOf(said.flatMap(({ parts }) => parts)).map((part) =>
        item.role === "tool" && !part.raw ? withoutImage(part) : part,
      );
      const patched = edits.reduce((message, edit) => withEdit(message, edit, content), item);
      return said.some(({ parts }) => parts.length > 0) ? patched : undefined;
    },
    arrange: withImagesAfterResults,
    tools: (tools) =>
      tools
        .map((tool) => writeTool(tool, nameOf))
        .map((tool) => (isLegacy ? (asObject(tool.function) ?? tool) : tool)),
    fields: (own) => ({ model: view.model, ...cacheFields(view, own) }),
    marks: openAiMarks(view, "text", ({ role }) => (role === "function" ? undefined : "content")),
  };
}

const withoutImage = (part: Content) =>
  part.kind === "image" ? textPart("(image follows)") : part;

/** A tool message holds text only, so any image that the caller did not put there follows the last result. */
function withImagesAfterResults(items: readonly RequestItem[]): RequestItem[] {
  const images: Content[] = [];
  return items.flatMap((item, at) => {
    if (item.value.role !== "tool") return [item];
    const content = contentOf(item.messages.flatMap(({ parts }) => parts));
    images.push(
      ...content.filter(({ kind, raw }) => kind === "image" && !(raw && item.at !== undefined)),
    );
    if (images.length === 0 || items[at + 1]?.value.role === "tool") return [item];
    const value = {
      role: "user",
      content: images.splice(0).map((image) => writePart(image, false)),
    };
    return [item, { ...item, value, messages: [], at: undefined }];
  });
}

/** `content` is all that the message says, once it is edited. */
function withEdit(
  message: JsonObject,
  { from, to }: PartEdit,
  content: readonly Content[],
): JsonObject {
  if (from.kind === "reasoning") return omit(message, REASONING_KEYS);
  if (to?.kind !== "call") {
    const blocks = asArray(message.content) && content.map((part) => writePart(part, true));
    return { ...message, content: blocks ?? joinText(content) };
  }
  const withArguments = (holder: JsonObject, key: string) => ({
    ...holder,
    [key]: { ...asObject(holder[key]), [key === "custom" ? "input" : "arguments"]: to.args },
  });
  const { raw } = from;
  if (!raw) return withArguments(message, "function_call");
  const call = withArguments(raw, raw.custom ? "custom" : "function");
  const tool_calls = asArray(message.tool_calls)?.map((each) => (each === raw ? call : each));
  return { ...message, tool_calls };
}

const ownRaw = ({ dialect, raw }: Utterance) => (dialect === "openai" ? raw : undefined);

function writeMessage(message: Utterance, nameOf: NameOf): JsonObject[] {
  const raw = ownRaw(message);
  const content = contentOf(message.parts);
  const calls = message.parts.filter(isCall);
  const isObservation = resultOf(message) !== undefined;
  if (content.length === 0 && calls.length === 0) {
    return isObservation ? [{ ...raw, role: "user", content: NO_OUTPUT }] : [];
  }

  let written: JsonObject = { role: message.role, ...raw };
  if (
    !raw ||
    resultOf(message)?.edited ||
    (message.edited && !saysAsRecorded(raw, content)) ||
    !isWritable(raw, content)
  ) {
    written.content = content.length > 0 ? writeContent(content, raw !== undefined) : null;
  }
  if (message.name) written.name = safeName(message.name);
  if (
    message.edited &&
    !message.parts.some(({ kind, edited }) => kind === "reasoning" && !edited)
  ) {
    written = omit(written, REASONING_KEYS);
  }
  if (calls.length === 0) return [omit(written, ["tool_calls"])];
  const tool_calls = calls.map((call) => writeCall(call, message, nameOf));
  return [{ ...(written.function_call ? omit(written, ["function_call"]) : written), tool_calls }];
}

const saysAsRecorded = ({ content }: JsonObject, parts: readonly Content[]) =>
  typeof content !== "string" || joinText(parts) === content || parts.length === 0;

/** Whether the recorded content can be sent as it is. Some logs hold forms that the API refuses. */
function isWritable({ content }: JsonObject, parts: readonly Content[]): boolean {
  if (Array.isArray(content))
    return content.length > 0 && content.length === parts.length && parts.every(({ raw }) => raw);
  return typeof content === "string" || (parts.length === 0 && (content ?? null) === null);
}

function writeResult(message: Utterance, result: ResultPart, id: string | undefined): JsonObject {
  const raw = ownRaw(message);
  const content = contentOf(result.content);
  const text = content.map(withoutImage);
  const intact =
    raw &&
    !result.edited &&
    isWritable(raw, content) &&
    content.every(({ kind }) => kind !== "image");
  const written =
    intact && raw.content != null ? raw.content : writeContent(text, raw !== undefined);
  return { ...raw, role: "tool", tool_call_id: id, content: written };
}

function writeContent(content: readonly Content[], own: boolean): string | JsonObject[] {
  const [first = textPart(NO_OUTPUT)] = content;
  if (content.length <= 1 && first.kind === "text") return first.text;
  return content.map((part) => writePart(part, own));
}

function writePart(part: Content, own: boolean): JsonObject {
  if (own && part.raw) return part.raw;
  if (part.kind !== "image") return { type: "text", text: part.text };
  return { type: "image_url", image_url: { url: part.url, detail: part.detail } };
}

/** OpenAI accepts an id that an earlier message used, so its own logs keep theirs. */
function callId(call: CallPart, message: Utterance): string {
  if (call.uniqueId === call.id) return call.id;
  const isClear = message.parts.every(
    (other) => other === call || !isCall(other) || other.id !== call.id,
  );
  const keeps = message.dialect === "openai" && call.id && call.id.length <= LONGEST_ID && isClear;
  return keeps ? call.id : (call.uniqueId ?? call.id);
}

function writeCall(call: CallPart, message: Utterance, nameOf: NameOf): JsonObject {
  const raw = message.dialect === "openai" ? call.raw : undefined;
  const id = callId(call, message);
  const name = nameOf(call.tool);
  if (raw?.custom) return { ...raw, id, custom: { name, input: call.args } };
  return {
    ...raw,
    id,
    type: "function",
    function: { ...asObject(raw?.function), name, arguments: call.args },
  };
}

function writeTool(tool: ToolDefinition, nameOf: NameOf): JsonObject {
  const { dialect, raw, description, parameters = EMPTY_SCHEMA } = tool;
  const name = nameOf(tool.name);
  if (dialect !== "openai")
    return { type: "function", function: { name, description, parameters } };
  if (raw.type !== undefined && raw.type !== "function") return raw;
  const definition = asObject(raw.function);
  // The legacy `functions` list holds bare definitions.
  return definition
    ? { ...raw, function: { ...definition, name } }
    : { type: "function", function: { ...raw, name } };
}
