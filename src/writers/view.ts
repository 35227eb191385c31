import type { JsonObject } from "../base/json";
import { isBlank, type Content, type Part } from "../transcript/parts";
import type { Dialect, ToolDefinition, Transcript, Utterance } from "../transcript/transcript";

/** What one agent is sent at one cycle. */
export interface View {
  readonly model?: string;
  readonly tools: readonly ToolDefinition[];
  readonly messages: readonly Utterance[];
  readonly request?: Transcript["request"];
}

/** The recorded request's other fields, which mean something only to the same provider. */
export function ownFields({ request }: View, dialect: Dialect): JsonObject {
  return request?.dialect === dialect ? request.fields : {};
}

/** What a person would call the content: results spelled out, without calls or blank text. */
export function contentOf(parts: readonly Part[]): Content[] {
  return parts
    .flatMap((part): readonly Part[] => (part.kind === "result" ? part.content : [part]))
    .filter(
      (part): part is Content =>
        part.kind !== "call" && part.kind !== "reasoning" && !isBlank(part),
    );
}

/** Stands in for a result with nothing in it, where text is required. */
export const NO_OUTPUT = "(no output)";

export const EMPTY_SCHEMA = { type: "object", properties: {} };
