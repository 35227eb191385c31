/** Context editing as Anthropic's API and LangChain do it, in a policy's keys. */
import { asArray, asNumber, asString, dig, omit, type JsonObject } from "../base/json";
import type { ClearSettings } from "./clear-schema";

/** Anthropic's defaults. It does not publish its placeholder. */
export const DEFAULT_CLEAR: ClearSettings = {
  trigger: 100_000,
  unit: "tokens",
  keep: 3,
  atLeast: 0,
  except: [],
  arguments: false,
  placeholder: "[Tool result was cleared to manage context length]",
};

export const LANGCHAIN_CLEAR: ClearSettings = {
  ...DEFAULT_CLEAR,
  unit: "approximate-tokens",
  placeholder: "[cleared]",
};

/** What a request's own `context_management` asks Anthropic to do before the model reads it. */
export interface ProviderEdits {
  readonly clear: ClearSettings | undefined;
  /** How many of the newest turns keep their reasoning. */
  readonly reasoningTurns: number | "all" | undefined;
}

export const CLEAR_TOOL_USES = "clear_tool_uses_20250919";
const CLEAR_THINKING = "clear_thinking_20251015";

const editsIn = (fields: JsonObject) => asArray(dig(fields, "context_management", "edits")) ?? [];

export function providerEditsIn(fields: JsonObject): ProviderEdits | undefined {
  const [uses, thinking] = [CLEAR_TOOL_USES, CLEAR_THINKING].map((type) =>
    editsIn(fields).find((edit) => dig(edit, "type") === type),
  );
  const valueOf = (edit: unknown, key: string) => {
    const value = asNumber(dig(edit, key, "value"));
    return value !== undefined && value >= 0 ? Math.floor(value) : undefined;
  };
  const namesIn = (key: string) => asArray(dig(uses, key))?.flatMap((name) => asString(name) ?? []);
  const clear: ClearSettings = {
    ...DEFAULT_CLEAR,
    trigger: valueOf(uses, "trigger") ?? DEFAULT_CLEAR.trigger,
    unit: dig(uses, "trigger", "type") === "tool_uses" ? "uses" : "tokens",
    keep: valueOf(uses, "keep") ?? DEFAULT_CLEAR.keep,
    atLeast: valueOf(uses, "clear_at_least") ?? 0,
    except: namesIn("exclude_tools") ?? [],
    arguments: namesIn("clear_tool_inputs") ?? dig(uses, "clear_tool_inputs") === true,
  };
  const keepsAll = [dig(thinking, "keep"), dig(thinking, "keep", "type")].includes("all");
  const reasoningTurns = keepsAll ? "all" : valueOf(thinking, "keep");
  if (!uses && reasoningTurns === undefined) return undefined;
  return { clear: uses ? clear : undefined, reasoningTurns };
}

/** The fields of a request whose results have been cleared already, so that they are not cleared twice. */
export function withoutClearing(fields: JsonObject): JsonObject {
  const edits = editsIn(fields).filter((edit) => dig(edit, "type") !== CLEAR_TOOL_USES);
  return edits.length > 0
    ? { ...fields, context_management: { edits } }
    : omit(fields, ["context_management"]);
}
