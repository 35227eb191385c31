import { InputError } from "../base/error";
import { Pairing } from "./pairing";
import { isCall, type Part } from "./parts";
import {
  MAIN_AGENT,
  resultOf,
  type Agent,
  type Cycle,
  type Message,
  type Problem,
  type ToolDefinition,
  type Transcript,
} from "./transcript";

export type Writable<T> = { -readonly [Key in keyof T]: T[Key] };
type OpenMessage = Writable<Message> & { parts: Part[] };
type AgentFacts = Writable<Pick<Agent, "window" | "autoCompactedAtTokens">> & {
  tools?: Agent["tools"];
};

export type MessageDraft = Pick<Message, "role" | "parts" | "place"> &
  Partial<Omit<Message, "index" | "answers">>;

export type CallDraft = Pick<Cycle, "model" | "usage">;

/** A message that was added, and its cycle if it has one. Some logs amend both on later lines. */
export interface Added {
  readonly message: OpenMessage;
  readonly cycle?: Writable<Cycle>;
}

/** What the reader of a single message needs. A recording puts one of its own in between. */
export type MessageSink = Pick<TranscriptBuilder, "add" | "extend" | "last" | "hasCalls">;

/** Where every reader puts what it finds. Numbering, pairing and agents are settled here. */
export class TranscriptBuilder {
  /** What holds for every call of the run, unless a call says otherwise. */
  model?: string;
  window?: number;
  tools: readonly ToolDefinition[] = [];
  request?: Transcript["request"];

  /** A log that declares its agents keeps their names, even if there is only one. */
  keepsNames = false;

  readonly messages: OpenMessage[] = [];
  readonly cycles: Writable<Cycle>[] = [];
  readonly problems: Problem[] = [];
  private readonly facts = new Map<string, AgentFacts>();
  private readonly pairing = new Pairing();

  get last(): Message | undefined {
    return this.messages.at(-1);
  }

  get hasCalls(): boolean {
    return this.cycles.length > 0;
  }

  /** Appends a message. With `call`, it is the reply of a model call. */
  add(draft: MessageDraft, call?: CallDraft): Added {
    // Listing every field gives all messages one shape, which keeps replay fast.
    const message: OpenMessage = {
      index: this.messages.length,
      role: draft.role,
      parts: [],
      name: draft.name,
      dialect: draft.dialect,
      raw: draft.raw,
      place: draft.place,
      author: draft.author ?? (draft.role === "assistant" ? MAIN_AGENT : undefined),
      audience: draft.audience,
      typed: draft.typed ?? false,
      compaction: draft.compaction ?? false,
      answers: undefined,
      time: draft.time,
    };
    this.extend(message, draft.parts);
    this.pair(message);
    this.messages.push(message);
    if (!call) return { message };

    const { author: agent = MAIN_AGENT, index: messagesBefore } = message;
    return { message, cycle: this.addCycle({ agent, messagesBefore, reply: message, ...call }) };
  }

  addCycle({
    agent,
    messagesBefore,
    reply,
    model = this.model,
    usage,
    sent,
  }: Omit<Cycle, "number">): Writable<Cycle> {
    const cycle = {
      number: this.cycles.length + 1,
      agent,
      messagesBefore,
      reply,
      model,
      usage,
      sent,
    };
    this.cycles.push(cycle);
    return cycle;
  }

  extend(message: OpenMessage, parts: readonly Part[]): void {
    for (const part of parts) {
      message.parts.push(part);
      if (isCall(part)) this.pairing.open(part, message);
    }
  }

  factsOf(agent: string): AgentFacts {
    const facts = this.facts.get(agent) ?? {};
    this.facts.set(agent, facts);
    return facts;
  }

  /** Runs `read` on one record. If the record is bad, that is reported and the run goes on. */
  tolerate<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.problems.push({ place: error.place, message: error.reason });
      return undefined;
    }
  }

  finish(format: string): Transcript {
    this.addPendingCycle();
    if (!this.keepsNames) this.settleNames();
    const cyclesByAgent = new Map<string, Cycle[]>();
    for (const cycle of this.cycles) {
      noteReasoningSize(cycle);
      const cycles = cyclesByAgent.get(cycle.agent) ?? [];
      cycles.push(cycle);
      cyclesByAgent.set(cycle.agent, cycles);
    }
    const { messages, cycles, problems, request, tools, window } = this;
    const agents = [...cyclesByAgent].map(([name, cycles]) => ({
      name,
      cycles,
      tools,
      window,
      ...this.facts.get(name),
    }));
    return { format, messages, cycles, agents, request, problems };
  }

  private pair(message: OpenMessage): void {
    const result = resultOf(message);
    if (!result) return;
    if (result.callId === undefined) {
      // An observation answers the reply just before it, whose command is in its text.
      const reply = this.last?.answers ?? this.last;
      const isOwn =
        reply?.role === "assistant" && reply.author === (message.author ?? reply.author);
      if (isOwn && !reply.parts.some(isCall)) message.answers = reply;
    } else {
      const open = this.pairing.answer(result.callId, message);
      message.answers = open?.message;
      result.call = open?.call;
      result.tool = open?.call.tool ?? result.tool;
    }
    message.author = message.answers?.author ?? message.author;
  }

  private addPendingCycle(): void {
    const last = this.messages.findLast(({ audience }) => audience?.length !== 0);
    if (!last || (last.role === "assistant" && this.hasCalls)) return;
    const addressee = last.role === "system" ? undefined : last.audience?.[0];
    const agent = addressee ?? this.cycles.at(-1)?.agent ?? MAIN_AGENT;
    const previous = this.cycles.findLast((cycle) => cycle.agent === agent);
    // A recording may end with that very call, not yet answered.
    if (previous?.messagesBefore === this.messages.length) return;
    this.addCycle({ agent, messagesBefore: this.messages.length, model: previous?.model });
  }

  /** Only the whole run tells which names are agents, and whether there is just one. */
  private settleNames(): void {
    const agents = new Set(this.cycles.map(({ agent }) => agent));
    for (const message of this.messages) {
      if (message.role === "system" && message.name && agents.has(message.name)) {
        message.audience = [message.name];
      }
    }
    const [only = MAIN_AGENT] = agents;
    if (agents.size > 1 || only === MAIN_AGENT) return;

    // Swapped, so that a `main` which never made a call keeps its messages to itself.
    const rename = (name: string) =>
      name === only ? MAIN_AGENT : name === MAIN_AGENT ? only : name;
    this.facts.set(MAIN_AGENT, this.factsOf(only));
    for (const cycle of this.cycles) cycle.agent = MAIN_AGENT;
    for (const message of this.messages) {
      message.author &&= rename(message.author);
      message.audience &&= message.audience.map(rename);
    }
  }
}

/** Tells the reasoning in a reply its true size, where the usage has it. */
export function noteReasoningSize({ reply, usage }: Cycle): void {
  if (!usage?.reasoningTokens) return;
  const parts = reply?.parts.filter((part) => part.kind === "reasoning") ?? [];
  for (const part of parts) part.reportedTokens = Math.round(usage.reasoningTokens / parts.length);
}
