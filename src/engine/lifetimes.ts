/**
 * What the engine records. It keeps no copy of any view: it notes from which step each thing
 * holds, so a replay is linear and any view can be read back directly.
 *
 * A step is one of an agent's own calls, counted from 0.
 */
import type { Settings } from "../policy/presets";
import type { Part } from "../transcript/parts";
import type { Message, Utterance } from "../transcript/transcript";
import type { Arrival } from "./arrival";

/** A step that never comes. Small enough for V8 to store as an integer. */
export const NEVER = 2 ** 30 - 1;

/** The bands of the gauge, from the bottom. */
export const CATEGORIES = [
  "hidden",
  "system",
  "instructions",
  "injected",
  "summary",
  "user",
  "assistant",
  "trimmed",
  "results",
] as const;
export type Category = (typeof CATEGORIES)[number];
export type TokensByCategory = Record<Category, number>;

/** Why the engine added a message that the transcript does not have. */
export type Repair = "opening" | "continuation" | "missing-result" | "summary";

/** How a unit left the view. The last three are the run's own doing. */
export type Departure = "rolled-off" | "summarised" | "compacted" | "rewound" | "replaced";

export type ChangeRule =
  /** Bound, selected, outlined or redacted by the rules for tools. */
  | "shape"
  | "cap"
  | "trim"
  | "arguments"
  /** The run itself sent something else in place of a result. */
  | "rewrite"
  /** Reasoning that the model no longer keeps. */
  | "reasoning"
  /** Reasoning that an earlier edit has invalidated. */
  | "invalidated";

export const dropsReasoning = (rule: ChangeRule) => rule === "reasoning" || rule === "invalidated";

export interface Change {
  readonly entry: Entry;
  readonly part: Part;
  readonly rule: ChangeRule;
  /** The first step whose view has the change. */
  readonly step: number;
  readonly savedTokens: number;
  /** For a shaping or a cap, the part after shaping. For a rewrite, what the run sent instead. */
  readonly shaped?: Part;
  /** For a cap, the limit that applied. */
  readonly limitTokens?: number;
  /** For a trim, what is sent instead. */
  readonly placeholder?: string;
}

/** One message in one agent's history. */
export interface Entry {
  readonly arrival: Arrival;
  /** What is sent, before any change. */
  readonly message: Utterance;
  /** The message that it stands for, or for a repair the one that it follows. */
  readonly source: Message | undefined;
  readonly repair: Repair | undefined;
  readonly unit: Unit;
  /** Its place among all that the agent is ever sent. Set when it is first sent. */
  position: number;
  readonly wholeTokens: number;
  /** Its size and band now, after all changes so far. */
  tokens: number;
  category: Category;
  changes: readonly Change[];
  /** The rule that protects it, and the first step at which none does. */
  protectedBy: string | undefined;
  protectedUntil: number;
  /** How many rules protect it now. */
  protections: number;
}

/** An assistant message with its results, or any other message alone. It leaves a view whole. */
export interface Unit {
  /** Its position in the history. */
  readonly order: number;
  readonly role: Utterance["role"];
  entries: readonly Entry[];
  /** The typed message whose turn it is in. */
  readonly question: Unit | undefined;
  /** It is in the views of steps `from` up to but not including `until`. */
  readonly from: number;
  until: number;
  departure: Departure;
  /** A rewind has abandoned it, perhaps after it had left the view. */
  isAbandoned: boolean;
  /** The first step at which it may roll off. */
  pinnedUntil: number;
  tokens: number;
  /** How many reasons it has to stay. */
  pins: number;
  /** For a typed message, how many other units of its turn are still in the view. */
  followers: number;
  /** Its neighbours in the conversation, while it is in the view. */
  before: Unit | undefined;
  after: Unit | undefined;
}

export const NO_CHANGES: readonly Change[] = [];
const NO_ENTRIES: readonly Entry[] = [];

/** `push` leaves room for sixteen more, which in a long run is most of its memory. */
export const appended = <T>(items: readonly T[], item: T): readonly T[] =>
  items.length === 0 ? [item] : items.length === 1 ? [items[0] as T, item] : items.concat([item]);

export function createUnit(role: Unit["role"], order: number, from: number, question?: Unit): Unit {
  return {
    order,
    role,
    entries: NO_ENTRIES,
    question,
    from,
    until: NEVER,
    departure: "rolled-off",
    isAbandoned: false,
    pinnedUntil: NEVER,
    tokens: 0,
    pins: 0,
    followers: 0,
    before: undefined,
    after: undefined,
  };
}

export function createEntry(arrival: Arrival, unit: Unit): Entry {
  const { message, source, repair, tokens, category } = arrival;
  return {
    arrival,
    message,
    source,
    repair,
    unit,
    position: -1,
    wholeTokens: tokens,
    tokens,
    category,
    changes: NO_CHANGES,
    protectedBy: undefined,
    protectedUntil: 0,
    protections: 0,
  };
}

export function totalSaved(changes: readonly Change[]): number {
  let tokens = 0;
  for (const { savedTokens } of changes) tokens += savedTokens;
  return tokens;
}

export function departureUnder({ strategy }: Pick<Settings, "strategy">): Departure {
  return strategy === "recorded"
    ? "compacted"
    : strategy === "summary"
      ? "summarised"
      : "rolled-off";
}
