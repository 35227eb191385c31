import { InputError, type Place } from "../base/error";
import type { JsonObject } from "../base/json";
import type { Policy } from "../policy/schema";
import type { Injected } from "./injected";
import type { Part, ResultPart } from "./parts";

/** The name of the only agent in a transcript that has one. */
export const MAIN_AGENT = "main";

/** The request format that a `raw` object is written in. */
export type Dialect = "openai" | "responses" | "anthropic" | "gemini" | "ai-sdk";

export type Role = "system" | "user" | "assistant" | "tool";

/** An item's index in the caller's list; or it is the system prompt beside that list, or was appended alone. */
export type ItemPlace = number | "prompt" | "appended";

/** One entry of a caller's own request. Its provider is sent it as it came, but for what a rule changes. */
export interface Item {
  readonly value: JsonObject;
  readonly at: ItemPlace;
  /** All that was read from it. It may lie in several messages, and as copies. */
  readonly parts: readonly Part[];
}

/** What a provider is sent as one message. A message holds at most one result. */
export interface Utterance {
  readonly role: Role;
  readonly parts: readonly Part[];
  /** The participant's name, for providers that carry one. */
  readonly name?: string;
  /** What it is, if the agent's program put it in. */
  readonly injected?: Injected;
  readonly dialect?: Dialect;
  /** The provider's own message, less what only a log holds. */
  readonly raw?: JsonObject;
  /** What it was read from, if a caller handed it over. A log's messages have none. */
  readonly items?: readonly Item[];
  /** Set on a copy in a view that no longer says what `raw` says. */
  readonly edited?: boolean;
}

export interface Message extends Utterance {
  /** It counts from 0. People see positions from 1. */
  readonly index: number;
  readonly place: Place;
  /** The agent that wrote it or, for a result, that made the call. */
  readonly author?: string;
  /** The agents that may see it. Absent in a shared thread. */
  readonly audience?: readonly string[];
  /** A person typed it, or it is a sub-agent's task. It starts a turn. */
  readonly typed: boolean;
  /** The run's own summary, which replaced everything before it, or what the run put in with that. */
  readonly compaction: boolean;
  /** The run put it in again after a compaction. A policy that kept the first has no need of it. */
  readonly restated: boolean;
  /** The index of the system prompt or result that the run sent this in place of, from here on. */
  readonly replaces?: number;
  /** The run sent it unchanged to the agents that took over from its author. */
  readonly handedOn: boolean;
  /** It is on a branch that the run later abandoned. */
  readonly rewound: boolean;
  /** Set on the note that marks a rewind: the index of the first message abandoned. */
  readonly rewindsTo?: number;
  /** For a reply: its request ended in retrieved text, which no later one holds. */
  readonly hadRetrieved: boolean;
  /** For a result, the assistant message that asked for it. */
  readonly answers?: Message;
  /** Milliseconds since the epoch. */
  readonly time?: number;
}

/** What the provider reported for one call. */
export interface Usage {
  /** The whole prompt, cached tokens included. */
  readonly inputTokens: number;
  readonly cacheReadTokens?: number;
  readonly cacheWriteTokens?: number;
  /** The share of the writes that was stored for an hour. */
  readonly cacheWriteHourTokens?: number;
  readonly outputTokens?: number;
  /** The share of the output that was reasoning. */
  readonly reasoningTokens?: number;
  /** A class of service with prices of its own, such as "fast" or "priority". */
  readonly tier?: string;
  readonly webSearches?: number;
  /** What else the call was billed for, such as the provider's own rounds with a tool or an advisor. */
  readonly inner?: readonly InnerUsage[];
  /** Dollars, as the agent's program worked them out. They do not include `inner`. */
  readonly cost?: number;
}

export interface InnerUsage extends Usage {
  /** It is absent if the model is that of the call. */
  readonly model?: string;
  /** It was for the run's own compaction, which a policy does not make. */
  readonly isCompaction?: boolean;
}

/** One model call by one agent. */
export interface Cycle {
  /** It counts from 1, across the transcript. */
  readonly number: number;
  readonly agent: string;
  /** How many messages precede the call. */
  readonly messagesBefore: number;
  /** A call that failed has no reply, nor has the pending cycle, which is the call that would be made next. */
  readonly reply?: Message;
  /** The provider's id for the reply. A fork or resumed run that repeats the call has the same. */
  readonly id?: string;
  readonly model?: string;
  readonly usage?: Usage;
  /** Its estimated part of the run's totals, in a log that has no usage for single calls. */
  readonly share?: Usage;
  /** The definitions on offer, where they may differ from one call to the next. */
  readonly tools?: readonly ToolDefinition[];
  /** Only our own recordings know this. */
  readonly sent?: Sent;
  /** The caller's request, where a recording has one that went out untouched. */
  readonly body?: JsonObject;
}

/** How a live agent was set up. It holds for its calls until it is set up again. */
export interface Setup {
  readonly model?: string;
  readonly request: RequestFields;
  readonly tools: readonly ToolDefinition[];
  readonly policy: Policy;
}

/** All that went into one live request, so that a replay can give the very same. */
export interface Sent {
  readonly setup: Setup;
  /** The caller's whole request, which the one that was sent is a patch of. */
  readonly body?: JsonObject;
  /** Milliseconds since the epoch. */
  readonly time?: number;
  /** The rules also ran before each new reply that no recorded call made, as in a stored history. */
  readonly catchesUp?: boolean;
  /** How many of the agent's calls so far came after one that got no reply. */
  readonly retries?: number;
  /** The lifetime that the caller asked of its cache, unless that is the usual one. */
  readonly ttl?: "1h";
  /** The prices and lifetime that a policy weighed, which newer price data must not alter. */
  readonly terms?: {
    readonly read: number;
    readonly write: number;
    readonly output: number;
    readonly isPriced: boolean;
    readonly lifetimeMs: number;
  };
  readonly sizes: {
    /** Kept free for the reply. */
    readonly reserved?: number;
    readonly window: number;
    readonly request: number;
    readonly hidden: number;
    readonly retrieved?: number;
    /** For each message new at this call, by its number: its size, then those of its parts. */
    readonly messages: Readonly<Record<string, readonly number[]>>;
  };
  readonly summary?: Summary;
  readonly retrieved?: string;
}

export interface Summary {
  readonly text: string;
  /** An extractive summary is put together by rule. No model wrote it. */
  readonly origin: "extractive" | "model";
  /** Why a model's summary was not used. */
  readonly failure?: string;
  /** The model that was asked, if known, and what each call to it took. */
  readonly model?: string;
  readonly calls?: readonly { readonly inputTokens: number; readonly outputTokens: number }[];
}

/** A request's fields beyond its messages and tools, such as `temperature`. */
export interface RequestFields {
  readonly dialect: Dialect;
  readonly fields: JsonObject;
  /** All of it, where a file is one request. */
  readonly body?: JsonObject;
}

export interface ToolDefinition {
  readonly name: string;
  readonly description?: string;
  /** A JSON Schema. Absent for tools that the provider itself defines. */
  readonly parameters?: JsonObject;
  /** The entry of the request's tools that lists it: a namespace, or Gemini's declarations. */
  readonly group?: JsonObject;
  /** A definition that was made from an OpenAPI or MCP file has no dialect. */
  readonly dialect?: Dialect;
  readonly raw: JsonObject;
}

/** Where the providers put a definition's schema. */
export const SCHEMA_KEYS = [
  "parameters",
  "input_schema",
  "inputSchema",
  "parametersJsonSchema",
  "parameters_json_schema",
];

/** A deferred definition is shown to the model only once a search has found it. */
export const isLoaded = ({ raw, group }: ToolDefinition) =>
  raw.defer_loading !== true && group?.defer_loading !== true;

/** The key under which a group lists its definitions. */
export const membersKeyOf = (group: JsonObject) =>
  group.type === "namespace"
    ? "tools"
    : ["functionDeclarations", "function_declarations"].find((key) => key in group);

export interface Agent {
  readonly name: string;
  readonly cycles: readonly Cycle[];
  /** The latest definitions. */
  readonly tools: readonly ToolDefinition[];
  /** The window that the log states. */
  readonly window?: number;
  /** The largest prompt at which the run compacted by itself. */
  readonly autoCompactedAtTokens?: number;
}

/** Something in the file that could not be read. The rest of the file was. */
export interface Problem {
  readonly place: Place;
  readonly message: string;
}

/** Every message of a run, in order. Nothing changes it once it is read. */
export interface Transcript {
  readonly format: string;
  readonly messages: readonly Message[];
  readonly cycles: readonly Cycle[];
  /** They are in the order of their first calls. */
  readonly agents: readonly Agent[];
  /** The other fields of the request, if the file is a request body. */
  readonly request?: RequestFields;
  /** The name that the agent's program gave the run. */
  readonly title?: string;
  /** The folder that the agent worked in. */
  readonly project?: string;
  /** The log's own totals for the whole run, by model. */
  readonly totals: readonly InnerUsage[];
  readonly problems: readonly Problem[];
  /** How many records of each kind were passed over, because they hold no message. */
  readonly skipped: ReadonlyMap<string, number>;
  /** The number of a last line that is still being written, or was cut short. */
  readonly unfinishedLine?: number;
  /** Present when its file holds several runs: a line on each, and which this is, from 1. */
  readonly runs?: { readonly titles: readonly string[]; readonly chosen: number };
}

/** A log may state the definitions only after the first call that had them. */
export const firstToolsOf = ({ cycles, tools }: Agent) =>
  cycles.find((cycle) => cycle.tools)?.tools ?? tools;

export const usageOf = (cycle: Cycle | undefined) => cycle?.usage ?? cycle?.share;

export const isAppended = ({ items }: Utterance) => items?.[0]?.at === "appended";

export function resultOf({ parts }: Utterance): ResultPart | undefined {
  const last = parts[parts.length - 1];
  return last?.kind === "result" ? last : undefined;
}

/** The transcript's own definitions, then those from files that it does not already have. */
export function withSourceTools(
  own: readonly ToolDefinition[],
  sourced: readonly ToolDefinition[],
): readonly ToolDefinition[] {
  const names = new Set(own.map(({ name }) => name));
  return sourced.length > 0 ? [...own, ...sourced.filter(({ name }) => !names.has(name))] : own;
}

export function checkHasCycles({ cycles }: Transcript, file: string): void {
  if (cycles.length === 0)
    throw new InputError({ file }, "it holds no messages that a model is sent");
}
