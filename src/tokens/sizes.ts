import type { JsonObject } from "../base/json";
import type { Content, ImagePart, OpaquePart, Part, ResultPart } from "../transcript/parts";
import type { ToolDefinition, Utterance } from "../transcript/transcript";

/** What a request holds besides its messages. */
export interface Preamble {
  readonly tools: readonly ToolDefinition[];
  /** Such as `tool_choice` and an output schema, which providers turn into hidden prompts. */
  readonly fields: JsonObject;
  readonly hasSystem: boolean;
}

/** How large things are for one model, in tokens. The engine is given these; it counts nothing. */
export interface Sizes {
  /** What the offline count is multiplied by, where usage says nothing more exact. */
  scale: number;
  /** What a request costs before its first message. */
  request: (preamble: Preamble) => number;
  /** Its parts and their framing. */
  message: (message: Utterance) => number;
  /** The content alone: for a call, its arguments. */
  part: (part: Part) => number;
  /** A short text of the engine's own, such as the placeholder. */
  text: (text: string) => number;
  /** The size of `cap(result, limitTokens)`, known without cutting any text. */
  capped: (result: ResultPart, limitTokens: number) => number;
  cap: (result: ResultPart, limitTokens: number) => readonly Content[];
}

/** What sets one provider's counting apart from another's. */
export interface Meter {
  text: (text: string) => number;
  image: (image: ImagePart) => number;
  file: (file: NonNullable<OpaquePart["file"]>) => number;
  arguments: (json: string) => number;
  /** What a message costs beyond its parts. */
  framing: (message: Utterance) => number;
  request: (preamble: Preamble) => number;
}

/** Reported by the provider; sized from what it reported for this run; or counted offline. */
export type Accuracy = "exact" | "calibrated" | "estimated";
