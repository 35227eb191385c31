import type { Sizes } from "../tokens/sizes";
import { isStanding } from "../transcript/injected";
import { isBlank, isCall, type ResultPart } from "../transcript/parts";
import { resultOf, type Message, type Role, type Utterance } from "../transcript/transcript";
import type { Category, Repair } from "./lifetimes";

/**
 * A message as it arrives in a history, with all that the rules ask of it at every step. Parts lie
 * scattered among a transcript's text, so looking at them again would take most of a replay's time.
 */
export interface Arrival {
  readonly message: Utterance;
  /** The message that it stands for, or for a repair the one that it follows. */
  readonly source: Message | undefined;
  readonly repair: Repair | undefined;
  /** The index of its source, or -1 for a repair; and whether that starts a turn. */
  readonly index: number;
  readonly typed: boolean;
  readonly role: Role;
  readonly replacesPrompt: boolean;
  readonly category: Category;
  readonly tokens: number;
  /** Its result, unless that may never be trimmed, and the size of that alone. */
  readonly trimmable: ResultPart | undefined;
  readonly trimmableTokens: number;
  readonly callCount: number;
  readonly hasReasoning: boolean;
  /** Its blocks as Anthropic's cache counts them, for which a run of calls is one. */
  readonly blockCount: number;
}

export function categoryOf(message: Utterance): Category {
  if (message.injected) return isStanding(message) ? "instructions" : "injected";
  return message.role === "tool" || resultOf(message) ? "results" : message.role;
}

export function arrivalOf(
  message: Utterance,
  sizes: Sizes,
  source?: Message,
  repair?: Repair,
): Arrival {
  const result = resultOf(message);
  const trimmable = repair || result?.quotesPerson ? undefined : result;
  const blocks = message.parts.filter((part) => !isBlank(part));
  return {
    message,
    source,
    repair,
    index: repair ? -1 : (source?.index ?? -1),
    typed: !repair && source?.typed === true,
    role: message.role,
    replacesPrompt: !repair && source?.replaces !== undefined,
    category: repair === "summary" ? repair : categoryOf(message),
    tokens: sizes.message(message),
    trimmable,
    trimmableTokens: trimmable ? sizes.part(trimmable) : 0,
    callCount: blocks.filter(isCall).length,
    hasReasoning: blocks.some(({ kind }) => kind === "reasoning"),
    blockCount: blocks.filter((part, at) => !isCall(part) || blocks[at - 1]?.kind !== "call")
      .length,
  };
}
