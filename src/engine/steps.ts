/**
 * What the engine records, as others may read it. A step is one of an agent's own calls, counted
 * from 0. No view is stored. Each thing notes the step from which it holds, so a replay takes
 * linear time and any view can be read back.
 */
import type { Model } from "../models/catalogue";
import type { ReasoningRule } from "../models/schema";
import type { Settings } from "../policy/presets";
import type { Sizes } from "../tokens/sizes";
import type { Shape } from "../tools/shape";
import type { Part } from "../transcript/parts";
import type {
  Agent,
  Message,
  Role,
  Summary,
  ToolDefinition,
  Utterance,
} from "../transcript/transcript";

/** A step that never comes. It is small enough for V8 to store as an integer. */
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

/** All of one agent's steps. Step n is the call in `agent.cycles[n]`. */
export interface Steps {
  readonly agent: Agent;
  /** The transcript's messages in order, less those that the agent can never see. */
  readonly messages: readonly Message[];
  /** The settings of the last call, should they differ between calls. */
  readonly settings: Settings;
  readonly sizes: Sizes;
  readonly history: History;
  readonly outcomes: readonly Outcome[];
}

/** What the engine is told of one model call. */
export interface Call {
  readonly settings: Settings;
  /** It gives the prices and the rules of the cache. */
  readonly model: Model;
  /** When the call started, in milliseconds. It is 0 if the log has no times. */
  readonly time: number;
  /** How many calls so far, this one included, came after one that got no reply. */
  readonly retries: number;
  /** It is undefined if nothing is cached. */
  readonly terms: Terms | undefined;
  readonly windowTokens: number;
  /** Kept free for the reply, whatever the policy reserves. */
  readonly reservedTokens?: number;
  /** The rules also run, in a pass, before each new reply that no call of this run made. */
  readonly catchesUp?: boolean;
  /** What the request costs before its first message. */
  readonly requestTokens: number;
  /** What the provider is sent that the transcript does not hold. */
  readonly hiddenTokens: number;
  /** How much of its history the run has left out with no record of what. `hiddenTokens` is less by this. */
  readonly droppedTokens?: number;
  /** The definitions that are sent, and what the rules for tools make of each part. */
  readonly tools: readonly ToolDefinition[];
  readonly shape: Shape | undefined;
  /** Which earlier reasoning is sent. None is, to another model than the one that reasoned. */
  readonly reasoning: ReasoningRule | "none";
  /** This view is really sent, so the reasoning in its reply is bound to it, edits and all. */
  readonly isSent: boolean;
}

/** What a call pays for one token, in dollars, and how long its cache keeps an entry. */
export interface Terms {
  readonly read: number;
  /** For a token that is not read from the cache, with any surcharge for storing it. */
  readonly write: number;
  readonly output: number;
  /** Otherwise only the ratios of the prices mean anything. */
  readonly isPriced: boolean;
  readonly lifetimeMs: number;
}

/** The view of one step, in figures. */
export interface Outcome {
  readonly call: Call;
  readonly tokens: number;
  /** The tokens in this view and all before it. */
  readonly tokensSent: number;
  /** The tokens in the views of passes so far, which stand for calls made before this run. */
  readonly tokensPassed: number;
  readonly byCategory: Readonly<TokensByCategory>;
  readonly budgetTokens: number;
  /** Results in this view that are trimmed, and messages gone so far. */
  readonly trimmed: number;
  readonly removed: number;
  /** How many were trimmed and removed in this very step. */
  readonly trimmedNow: number;
  readonly removedNow: number;
  /** How much smaller that made the view. */
  readonly removedTokens: number;
  /** The summary written in this step. */
  readonly summary: Summary | undefined;
  readonly lowOutOfReach: boolean;
  readonly overBudget: boolean;
  readonly overflow: boolean;
  /** Why a result in this view has not been trimmed, under a rule that weighs each one. */
  readonly explainWait:
    ((entry: Entry, step: number, terms: Terms | undefined) => string | undefined) | undefined;
  /** Cache breakpoints are placed by these four. `cutAt` is what the step before had as `nextToChange`, if this one counts on its mark. */
  readonly cutAt: Entry | undefined;
  readonly newestTrimmed: Entry | undefined;
  readonly nextToChange: Entry | undefined;
  readonly last: Entry | undefined;
}

export interface History {
  /** Every unit there has been, in the order they are sent. */
  readonly units: readonly Unit[];
  /** Every opening message and summary there has been. */
  readonly inserted: readonly Unit[];
  /** The entries that some view has held, by position, and those that none has yet. */
  readonly sent: readonly Entry[];
  readonly unsent: readonly Entry[];
  /** Every message that the engine has added, the inserted ones included. */
  readonly repairs: readonly Entry[];
  /** The step being prepared. */
  readonly step: number;
  /** The units in the view now, in no set order. */
  unitsInView(): Unit[];
}

/** One message in one agent's history. */
export interface Entry {
  /** What is sent, before any change. */
  readonly message: Utterance;
  /** The message that it stands for, or for a repair the one that it follows. */
  readonly source: Message | undefined;
  readonly repair: Repair | undefined;
  /** The index of its source, or -1 for a repair. */
  readonly index: number;
  readonly role: Role;
  /** Its blocks as Anthropic's cache counts them, for which a run of calls is one. */
  readonly blockCount: number;
  readonly unit: Unit;
  /** Its place among all that the agent is ever sent, or -1 until it is. */
  readonly position: number;
  readonly wholeTokens: number;
  /** Its size and band after all changes so far. */
  readonly tokens: number;
  readonly category: Category;
  /** Its changes, in the order of their steps. */
  readonly changes: readonly Change[];
  /** What protects it, and the first step at which nothing does. */
  readonly protectedBy: string | undefined;
  readonly protectedUntil: number;
}

/** An assistant message with its results, or any other message alone. It leaves a view whole. */
export interface Unit {
  /** Its place among the units. */
  readonly order: number;
  readonly role: Role;
  readonly entries: readonly Entry[];
  readonly tokens: number;
  /** It is in the views of steps `from` up to but not including `until`. */
  readonly from: number;
  readonly until: number;
  /** Why it left. */
  readonly removal: Reason<Departure> | undefined;
  /** A rewind has abandoned it, perhaps after it had left the view. */
  readonly isAbandoned: boolean;
  /** The first step at which it may roll off. */
  readonly pinnedUntil: number;
}

/** Why the engine added a message that the transcript does not have. */
export type Repair = "opening" | "continuation" | "missing-result" | "summary";

/** How a unit left the view. The last three are the run's own doing. */
export type Departure = "rolled-off" | "summarised" | "compacted" | "rewound" | "replaced";

/** How a message in the view differs from the transcript's. */
export type Alteration =
  | "shaped"
  | "capped"
  | "trimmed"
  /** The run itself sent something else in its place. */
  | "rewritten"
  /** Its reasoning, or a call's arguments, was left out. */
  | "reduced"
  /** Its reasoning was left out because something before it was edited. */
  | "invalidated";

/** Why something was done to a message, in the words that the user is given. */
export interface Reason<Fate> {
  /** What JSON output calls it. */
  readonly name: string;
  readonly fate: Fate;
  /** How some text that it took away was lost. It completes "At cycle 7…". */
  readonly loss: string;
  /** A sentence that names the setting responsible. */
  readonly explain: (cycle: string, entry: Entry) => string;
}

/** A prompt, a definition or a summary is not removed, but gives way to another. */
export const REPLACED: Reason<Departure> = {
  name: "replaced",
  fate: "replaced",
  loss: "what held it was replaced",
  explain: (cycle) => `Replaced by another system prompt at cycle ${cycle}.`,
};

export interface ChangeKind extends Reason<Alteration> {
  /** It completes "The cache missed because message 5…". */
  readonly verb: string;
  /** What is sent in place of the transcript's part, if anything is. Any text that it adds is the same for every part. */
  readonly apply: (part: Part, sizes: Sizes) => Part | undefined;
  /** It is the provider that makes this change, so the request keeps the part. */
  readonly isSentAnyway?: boolean;
}

export interface Change {
  readonly entry: Entry;
  readonly part: Part;
  readonly kind: ChangeKind;
  /** The first step whose view has the change. */
  readonly step: number;
  readonly savedTokens: number;
  /** It was made in a pass, and so before its step was planned. */
  readonly isPass: boolean;
}

/** What the caller is asked to write before a step can be committed. */
export interface SummaryRequest {
  readonly previous: string | undefined;
  /** Oldest first. There are none when the summary only has to shrink. */
  readonly entries: readonly Entry[];
  readonly maxTokens: number;
}
