import { asObject, tryParseJson, type JsonObject } from "../base/json";
import { breakpointsAt } from "../cache/breakpoints";
import type { Ttl } from "../cache/simulate";
import type { Outcome, Steps } from "../engine/steps";
import { entriesAt, messageAt } from "../engine/view";
import type { CacheRules } from "../models/schema";
import {
  contentIn,
  isBlank,
  textPart,
  type CallPart,
  type Content,
  type Part,
  type ResultPart,
} from "../transcript/parts";
import type { Dialect, ToolDefinition, Transcript, Utterance } from "../transcript/transcript";

/** What one agent is sent at one cycle. */
export interface View {
  readonly model?: string;
  readonly tools: readonly ToolDefinition[];
  readonly messages: readonly Utterance[];
  readonly request?: Transcript["request"];
  readonly cache?: {
    /** How the view's own model caches. */
    readonly kind: CacheRules["kind"];
    readonly ttl: Ttl;
    readonly afterSystem: boolean;
    /** The indexes of the messages that end in a breakpoint. */
    readonly after: readonly number[];
  };
}

/** The messages of one step, with the breakpoints that the cache simulation gives them. */
export function viewAt(
  { history, sizes }: Steps,
  step: number,
  outcome: Outcome,
  { defaultTtl, retrieved }: { defaultTtl: Ttl; retrieved?: string },
): Pick<View, "messages" | "tools" | "cache"> {
  const { kind } = outcome.call.model.cache;
  const entries = entriesAt(history, step);
  const { afterSystem, after } = breakpointsAt(history, step, outcome);
  const messages = entries.map((entry) => messageAt(entry, step, sizes));
  // It differs at every call, so it goes after the last breakpoint.
  if (retrieved) messages.push(retrievedMessage(retrieved));
  const ttl = outcome.call.settings.cache.ttl ?? defaultTtl;
  return {
    messages,
    tools: outcome.call.tools,
    cache: { kind, ttl, afterSystem, after: after.map((entry) => entries.indexOf(entry)) },
  };
}

export const retrievedMessage = (text: string): Utterance => ({
  role: "user",
  parts: [textPart(text)],
});

/** The recorded request's other fields, which mean something only to the same provider. */
export function ownFields({ request }: View, dialect: Dialect): JsonObject {
  return request?.dialect === dialect ? request.fields : {};
}

/** The content that can be sent: providers refuse blank text. */
export function contentOf(parts: readonly Part[]): Content[] {
  return contentIn(parts).filter((part) => !isBlank(part));
}

/** A result's content where there has to be some. */
export function spokenContent(result: ResultPart): Content[] {
  const content = contentOf([result]);
  return content.length > 0 ? content : [textPart(NO_OUTPUT)];
}

/** The arguments as an object, whatever the model wrote. */
export function argumentsOf({ args }: CallPart): JsonObject {
  return asObject(tryParseJson(args)) ?? (/\S/.test(args) ? { input: args } : {});
}

/** Whether the message at this index ends the leading system messages, with a breakpoint. */
export function breaksAfterSystem({ messages, cache }: View, at: number): boolean {
  if (!cache?.afterSystem) return false;
  return at === messages.findIndex(({ role }) => role !== "system") - 1;
}

/** An Anthropic breakpoint. */
export function cacheControl({ cache }: View): JsonObject {
  return { type: "ephemeral", ...(cache?.ttl === "1h" && { ttl: cache.ttl }) };
}

/** Stands in for a result with nothing in it, where text is required. */
export const NO_OUTPUT = "(no output)";

export const EMPTY_SCHEMA = { type: "object", properties: {} };
