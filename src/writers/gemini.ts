/** Writes a view as a Gemini `generateContent` request. Parts that came from Gemini are patched. */
import { asObject, dig, type JsonObject } from "../base/json";
import {
  embedded,
  isBlank,
  isCall,
  joinText,
  type CallPart,
  type Content,
  type Part,
  type ResultPart,
} from "../transcript/parts";
import { resultOf, type ToolDefinition, type Utterance } from "../transcript/transcript";
import { toolNamer, type NameOf } from "./names";
import { argumentsOf, contentOf, ownFields, spokenContent, type View } from "./view";

const VALID_NAME = /^[A-Za-z_][\w.:-]{0,127}$/;

/** Gemini 3 wants a signature on the first call of each step, and accepts this for one that it did not make. */
const FOREIGN_SIGNATURE = "skip_thought_signature_validator";

export function writeGemini(view: View): JsonObject {
  const nameOf = toolNamer(view.tools, VALID_NAME);
  const system: JsonObject[] = [];
  const contents: { role: "user" | "model"; parts: JsonObject[] }[] = [];
  const add = (role: "user" | "model", parts: JsonObject[]) => {
    const last = contents.at(-1);
    if (last?.role === role) last.parts.push(...parts);
    else if (parts.length > 0) contents.push({ role, parts });
  };

  view.messages.forEach((message, at) => {
    if (message.role === "system") return void system.push(...writeParts(message, nameOf));
    if (message.role !== "tool")
      add(message.role === "user" ? "user" : "model", writeParts(message, nameOf));
    // Responses go in the order of their calls, whatever order they arrived in.
    const calls = message.parts.filter(isCall);
    const results = view.messages.slice(at + 1, at + 1 + calls.length);
    const answers = calls.flatMap((call) =>
      results.filter((result) => resultOf(result)?.call?.uniqueId === call.uniqueId),
    );
    add(
      "user",
      answers.flatMap((answer) => writeParts(answer, nameOf)),
    );
    add(
      "user",
      answers
        .flatMap((answer) => contentOf(answer.parts).filter(({ kind }) => kind === "image"))
        .map((image) => writeContent(image, false)),
    );
  });

  return {
    ...ownFields(view, "gemini"),
    ...(system.length > 0 && { systemInstruction: { parts: system } }),
    contents,
    ...(view.tools.length > 0 && { tools: writeTools(view.tools, nameOf) }),
  };
}

function writeParts({ role, parts, dialect }: Utterance, nameOf: NameOf): JsonObject[] {
  const own = dialect === "gemini";
  const firstCall = parts.find(isCall);
  return parts.flatMap((part: Part): JsonObject[] => {
    switch (part.kind) {
      case "call":
        return [
          {
            ...writeCall(part, own, nameOf),
            ...(!own && part === firstCall && { thoughtSignature: FOREIGN_SIGNATURE }),
          },
        ];
      case "result":
        return role === "tool"
          ? [writeResponse(part, own, nameOf)]
          : spokenContent(part).map((each) => writeContent(each, own));
      case "reasoning":
        return own && part.raw ? [part.raw] : [];
      default:
        // A signature may arrive on an empty part, and has to go back on it.
        return isBlank(part) && !(own && part.raw?.thoughtSignature)
          ? []
          : [writeContent(part, own)];
    }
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
  const response = { [result.isError ? "error" : "output"]: joinText(result.content) };
  return { ...raw, [key]: { id, name: nameOf(result.tool ?? ""), response } };
}

/** Functions go in one group. Tools that Gemini itself runs stand beside it. */
function writeTools(tools: readonly ToolDefinition[], nameOf: NameOf): JsonObject[] {
  const builtIn = tools.filter(({ dialect, raw }) => dialect === "gemini" && !raw.name);
  const functionDeclarations = tools
    .filter((tool) => !builtIn.includes(tool))
    .map(({ dialect, raw, name, description, parameters }) =>
      dialect === "gemini"
        ? raw
        : { name: nameOf(name), description, parametersJsonSchema: parameters },
    );
  return [
    ...(functionDeclarations.length > 0 ? [{ functionDeclarations }] : []),
    ...builtIn.map(({ raw }) => raw),
  ];
}
