import type { JsonObject } from "../base/json";
import { breakpointsAt, NO_BREAKPOINTS } from "../cache/breakpoints";
import type { Ttl } from "../cache/simulate";
import type { Outcome } from "../engine/context";
import type { History } from "../engine/history";
import { entriesAt, messageAt, type Rendering } from "../engine/view";
import type { CacheRules } from "../models/schema";
import { isBlank, type Content, type Part } from "../transcript/parts";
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
  run: Rendering & { history: History },
  step: number,
  outcome: Outcome | undefined,
  caching: { kind: CacheRules["kind"]; ttl: Ttl },
): Pick<View, "messages" | "cache"> {
  const entries = entriesAt(run.history, step);
  const { afterSystem, after } = outcome
    ? breakpointsAt(run.history, step, outcome, run.settings, caching.kind)
    : NO_BREAKPOINTS;
  return {
    messages: entries.map((entry) => messageAt(entry, step, run)),
    cache: { ...caching, afterSystem, after: after.map((entry) => entries.indexOf(entry)) },
  };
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
