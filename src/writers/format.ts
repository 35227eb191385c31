/** What each provider's format must supply for a request to be written in it. `writers.ts` does the rest. */
import type { JsonObject } from "../base/json";
import type { Part, ReasoningPart } from "../transcript/parts";
import type { ItemPlace, ToolDefinition, Utterance } from "../transcript/transcript";

export type WrittenPart = Exclude<Part, ReasoningPart>;

/** What a rule made of a part. `to` is undefined if the part is left out. */
export interface PartEdit {
  readonly from: Part;
  readonly to: WrittenPart | undefined;
}

/** One item of the request that is being written. */
export interface RequestItem {
  readonly value: JsonObject;
  /** The messages that it holds. `index` is that of the first in the view. */
  readonly messages: readonly Utterance[];
  readonly index: number;
  /** Where the caller had it. It is undefined for one that we composed. */
  readonly at: ItemPlace | undefined;
  /** It is not as the caller gave it. */
  readonly isEdited: boolean;
  /** The policy removed what came just before it. */
  readonly followsCut: boolean;
}

export const isChanged = ({ isEdited, followsCut }: RequestItem) => isEdited || followsCut;

/** The items of a request, in the order that a provider reads them. */
export interface Sections {
  readonly tools: readonly RequestItem[];
  readonly prompt: readonly RequestItem[];
  readonly list: readonly RequestItem[];
  /** How many system messages open the list. */
  readonly leading: number;
}

export interface MarkStyle {
  readonly key: string;
  /** The most that a request may have, and how many it may have before we stop adding any. */
  readonly limit: number;
  readonly room: number;
  /** Whether the provider puts one at the end by itself. */
  readonly marksEnd: boolean;
  /** Whether the tools and the system prompt beside the list can carry one. */
  readonly marksFields: boolean;
  readonly mark: (ttl: unknown) => JsonObject;
  /** The item with the mark on that block, or else on its last. Undefined if it can carry none. */
  readonly put: (value: JsonObject, mark: JsonObject, block?: number) => JsonObject | undefined;
}

export interface RequestFormat {
  /** The items for a message of a log, of another provider, or of our own. */
  compose(message: Utterance, index: number): JsonObject[];
  /** The caller's item with these edits, or nothing if they leave none of it. */
  patch(
    item: JsonObject,
    edits: readonly PartEdit[],
    said: readonly Utterance[],
  ): JsonObject | undefined;
  /** Whether it goes in the system prompt beside the list. `leads` is true of the system messages that open the view. */
  isPrompt?(item: RequestItem, leads: boolean): boolean;
  /** The system prompt that these items make. */
  prompt?(items: readonly JsonObject[]): unknown;
  /** Mends what our edits have done to the order of the list. */
  arrange?(items: readonly RequestItem[]): readonly RequestItem[];
  /** Joins two items that our edits made neighbours, if the provider wants them as one. */
  join?(first: JsonObject, second: JsonObject): JsonObject | undefined;
  tools(definitions: readonly ToolDefinition[]): JsonObject[] | JsonObject;
  /** The other fields of a request that the caller did not give whole. */
  fields(own: JsonObject): JsonObject;
  readonly marks?: MarkStyle;
}
