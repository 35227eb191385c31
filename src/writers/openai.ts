/** Writes a view as an OpenAI Chat request. What came from OpenAI is patched, not rebuilt. */
import { asObject, dig, omit, type JsonObject } from "../base/json";
import {
  isCall,
  joinText,
  textPart,
  type CallPart,
  type Content,
  type ResultPart,
} from "../transcript/parts";
import { resultOf, type ToolDefinition, type Utterance } from "../transcript/transcript";
import { safeName, toolNamer } from "./names";
import { cacheFields, wantsMark, withMark } from "./openai-cache";
import { contentOf, EMPTY_SCHEMA, NO_OUTPUT, ownFields, type View } from "./view";

const LONGEST_ID = 40;
const REASONING_KEYS = ["reasoning", "reasoning_content", "reasoning_details"];

export function writeOpenAi(view: View): JsonObject {
  const nameOf = toolNamer(view.tools);
  const ids = new Map<string | undefined, string>();
  const messages: JsonObject[] = [];
  // A tool message holds text only, so images follow the last result as a user message.
  let images: Content[] = [];

  view.messages.forEach((message, at) => {
    const add = (written: JsonObject) =>
      messages.push(
        view.cache?.kind === "messages"
          ? { ...written, content: withMark(written.content, wantsMark(view, at), "text") }
          : written,
      );
    const result = message.role === "tool" ? resultOf(message) : undefined;
    if (!result) {
      for (const call of message.parts.filter(isCall))
        ids.set(call.uniqueId, callId(call, message));
      writeMessage(message, nameOf).forEach(add);
      return;
    }
    add(writeResult(message, result, ids.get(result.call?.uniqueId)));
    images.push(...result.content.filter(({ kind }) => kind === "image"));
    if (images.length === 0 || view.messages[at + 1]?.role === "tool") return;
    messages.push({ role: "user", content: images.map((image) => writePart(image, false)) });
    images = [];
  });

  const tools =
    view.tools.length > 0 ? { tools: view.tools.map((tool) => writeTool(tool, nameOf)) } : {};
  return { model: view.model, ...cacheFields(view, ownFields(view, "openai")), messages, ...tools };
}

const ownRaw = ({ dialect, raw }: Utterance) => (dialect === "openai" ? raw : undefined);

function writeMessage(message: Utterance, nameOf: (tool: string) => string): JsonObject[] {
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
  if (message.edited && !message.parts.some(({ kind }) => kind === "reasoning")) {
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
  const text = content.map((part) => (part.kind === "image" ? textPart("(image follows)") : part));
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
  const isClear = message.parts.every(
    (other) => other === call || !isCall(other) || other.id !== call.id,
  );
  const keeps = message.dialect === "openai" && call.id && call.id.length <= LONGEST_ID && isClear;
  return keeps ? call.id : (call.uniqueId ?? call.id);
}

function writeCall(
  call: CallPart,
  message: Utterance,
  nameOf: (tool: string) => string,
): JsonObject {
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

function writeTool(tool: ToolDefinition, nameOf: (tool: string) => string): JsonObject {
  const { dialect, raw, description, parameters = EMPTY_SCHEMA } = tool;
  const name = nameOf(tool.name);
  if (dialect !== "openai")
    return { type: "function", function: { name, description, parameters } };
  if (raw.type !== undefined && raw.type !== "function") return raw;
  const definition = asObject(dig(raw, "function"));
  // The legacy `functions` list holds bare definitions.
  return definition
    ? { ...raw, function: { ...definition, name } }
    : { type: "function", function: { ...raw, name } };
}
