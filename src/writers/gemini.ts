/** Gemini's `generateContent`. */
import { asArray, asObject, dig, omit, type JsonObject } from "../base/json";
import {
  embedded,
  isBlank,
  isCall,
  joinText,
  type CallPart,
  type Content,
  type ResultPart,
} from "../transcript/parts";
import { resultOf, type ToolDefinition, type Utterance } from "../transcript/transcript";
import type { RequestFormat, WrittenPart } from "./format";
import { patchBlocks } from "./patch";
import { inGroups, toolNamer, type NameOf } from "./tools";
import { argumentsOf, partsToWrite, type View } from "./view";

const VALID_NAME = /^[A-Za-z_][\w.:-]{0,127}$/;

/** Gemini 3 wants a signature on the first call of each step, and accepts this for one that it did not make. */
const FOREIGN_SIGNATURE = "skip_thought_signature_validator";

export function geminiFormat(view: View): RequestFormat {
  const nameOf = toolNamer(view, "gemini", VALID_NAME);
  const partsOf = ({ parts }: JsonObject) => [parts ?? []].flat();
  // Another provider's images follow the last response.
  const images: Content[] = [];
  return {
    compose(message, at) {
      const parts = writeParts(message, nameOf);
      if (message.role === "tool" && message.dialect !== "gemini")
        images.push(...(resultOf(message)?.content.filter(isImage) ?? []));
      if (view.messages[at + 1]?.role !== "tool")
        parts.push(...images.splice(0).map((image) => writeContent(image, false)));
      const role = message.role === "assistant" ? "model" : "user";
      return parts.length > 0 ? [{ role, parts }] : [];
    },
    patch: (item, edits, said) => patchBlocks(item, "parts", edits, said, patchPart),
    isPrompt: ({ at, messages }) => messages[0]?.role === "system" && typeof at !== "number",
    prompt: (items) => ({ parts: items.flatMap(partsOf) }),
    join: (first, second) =>
      (first.role ?? "user") === (second.role ?? "user")
        ? { ...first, parts: [...partsOf(first), ...partsOf(second)] }
        : undefined,
    tools: (tools) => writeTools(tools, nameOf),
    fields: (own) => own,
  };
}

/** Responses go in the order of their calls, whatever order they arrived in. A whole request keeps its own order. */
export function inCallOrder(view: View): View {
  const messages = [...view.messages];
  messages.forEach(({ parts, dialect, items }, at) => {
    const calls = parts.filter(isCall);
    if (calls.length < 2 || (dialect === "gemini" && typeof items?.[0]?.at === "number")) return;
    const places = new Map(calls.map(({ uniqueId }, place) => [uniqueId, place]));
    const rank = (result: Utterance) => places.get(resultOf(result)?.call?.uniqueId) ?? -1;
    const results = messages.slice(at + 1, at + 1 + calls.length);
    if (results.every(({ role }) => role === "tool"))
      messages.splice(at + 1, results.length, ...results.sort((a, b) => rank(a) - rank(b)));
  });
  return { ...view, messages };
}

/**
 * The REST API takes the prompt, tools and settings at the top of a request, and refuses a `config`.
 * Google's SDK reads them from `config` alone. So a request gets one that its JSON leaves out.
 */
export function forGoogleSdk(request: JsonObject): JsonObject {
  const { generationConfig, ...rest } = omit(request, ["contents", "model"]);
  const config = { ...asObject(generationConfig), ...rest };
  if (request.config || Object.keys(config).length === 0) return request;
  return { ...request, config: Object.defineProperty(config, "toJSON", { value: () => {} }) };
}

const isImage = ({ kind }: Content) => kind === "image";

function patchPart(part: WrittenPart): JsonObject {
  const asGiven = (name: string) => name;
  if (part.kind === "call") return writeCall(part, true, asGiven);
  if (part.kind === "result") return writeResponse(part, true, asGiven);
  return writeContent(part, true);
}

function writeParts(message: Utterance, nameOf: NameOf): JsonObject[] {
  const own = message.dialect === "gemini";
  const firstCall = message.parts.find(isCall);
  return partsToWrite(message).flatMap<JsonObject>((part) => {
    if (part.kind === "call") {
      const call = writeCall(part, own, nameOf);
      return !own && part === firstCall ? { ...call, thoughtSignature: FOREIGN_SIGNATURE } : call;
    }
    if (part.kind === "result") return writeResponse(part, own, nameOf);
    if (part.kind === "reasoning") return own && part.raw ? part.raw : [];
    // A signature may arrive on an empty part, and has to go back on it.
    return isBlank(part) && !(own && part.raw?.thoughtSignature) ? [] : writeContent(part, own);
  });
}

function writeContent(part: Content, own: boolean): JsonObject {
  if (own && part.raw) return part.raw;
  if (part.kind !== "image") return { text: part.text };
  const image = embedded(part);
  return image
    ? { inlineData: { mimeType: image.mediaType, data: image.data } }
    : { fileData: { fileUri: part.url } };
}

/** The key under which a recorded part holds its call or response. */
const keyIn = (raw: JsonObject | undefined, camel: string, snake: string) =>
  raw && snake in raw ? snake : camel;

function writeCall(call: CallPart, own: boolean, nameOf: NameOf): JsonObject {
  const raw = own ? call.raw : undefined;
  if (raw && !call.edited) return raw;
  const key = keyIn(raw, "functionCall", "function_call");
  return {
    ...raw,
    [key]: {
      ...(asObject(raw?.[key]) ?? { id: call.uniqueId }),
      name: nameOf(call.tool),
      args: argumentsOf(call),
    },
  };
}

function writeResponse(result: ResultPart, own: boolean, nameOf: NameOf): JsonObject {
  const raw = own ? result.raw : undefined;
  if (raw && !result.edited) return raw;
  const key = keyIn(raw, "functionResponse", "function_response");
  // A call that Gemini made without an id is answered without one.
  const ownCall = asObject(
    dig(result.call?.raw, "functionCall") ?? dig(result.call?.raw, "function_call"),
  );
  const id = ownCall ? ownCall.id : result.call?.uniqueId;
  const given = asObject(raw?.[key]) ?? { id };
  const isFile = (part: Content) =>
    own && (isImage(part) || asArray(given.parts)?.includes(part.raw));
  const files = result.content.filter(isFile).map((file) => writeContent(file, true));
  const text = joinText(result.content.filter((part) => !isFile(part)));
  const response = { [result.isError ? "error" : "output"]: text };
  const written = { ...given, name: nameOf(result.tool ?? ""), response, parts: files };
  return { ...raw, [key]: files.length > 0 ? written : omit(written, ["parts"]) };
}

/** Functions go in groups. Tools that Gemini itself runs stand beside those. */
function writeTools(tools: readonly ToolDefinition[], nameOf: NameOf): JsonObject[] {
  const ours = { functionDeclarations: [] };
  return inGroups(
    tools,
    ({ dialect, raw, name, description, parameters }) =>
      dialect === "gemini"
        ? raw
        : { name: nameOf(name), description, parametersJsonSchema: parameters },
    ({ dialect, raw, group }) => (dialect === "gemini" && (group ?? !raw.name) ? group : ours),
  );
}
