import { InputError } from "../base/error";
import { cyclesByAgent, settle, withPendingCycle } from "./settle";
import { Pairing } from "./pairing";
import { isCall, textPart, type Part } from "./parts";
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
type OpenMessage = Writable<Message>;
type AgentFacts = Writable<Pick<Agent, "window" | "autoCompactedAtTokens">> & {
  tools?: Agent["tools"];
};

export type MessageDraft = Pick<Message, "role" | "parts" | "place"> &
  Partial<Omit<Message, "index" | "answers" | "rewound">>;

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

  /** Who would make the next call, where a hand-off has said so. */
  nextAgent?: string;

  /** A log that declares its agents keeps their names, even if there is only one. */
  keepsNames = false;

  readonly messages: OpenMessage[] = [];
  readonly cycles: Writable<Cycle>[] = [];
  readonly problems: Problem[] = [];
  private readonly skipped = new Map<string, number>();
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
      handedOn: draft.handedOn ?? false,
      rewound: false,
      rewindsTo: draft.rewindsTo,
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
    const before = message.parts.length;
    // Unlike spreading or pushing, this leaves no spare room in the list.
    message.parts = message.parts.concat(parts);
    parts.forEach((part, at) => isCall(part) && this.pairing.open(part, message, before + at));
  }

  /** Abandons the messages from index `to` on: those of one thread, or without an audience all. */
  rewind(to: number, { place, time, audience }: Omit<MessageDraft, "role" | "parts">): void {
    const thread = audience?.[0];
    const abandoned = this.messages
      .slice(to)
      .filter(({ audience }) => thread === undefined || (audience?.includes(thread) ?? true));
    const [first] = abandoned;
    if (!first) return;
    for (const message of abandoned) message.rewound = true;
    const parts = [textPart(`Rewound to before message ${first.index + 1}`)];
    this.add({ place, time, audience, role: "user", parts, rewindsTo: first.index });
  }

  /** Notes a record that holds no message, so that it does not vanish without a word. */
  skip(kind: string): void {
    this.skipped.set(kind, (this.skipped.get(kind) ?? 0) + 1);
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

  /** The transcript so far. It is a copy, so a log that is still growing can be read on. */
  finish(format: string): Transcript {
    const { request, tools, window, keepsNames } = this;
    const { messages, cycles, formerName } = settle(
      this.messages,
      withPendingCycle(this.messages, this.cycles, { agent: this.nextAgent, model: this.model }),
      keepsNames,
    );
    const agents = [...cyclesByAgent(cycles)].map(([name, cycles]) => ({
      name,
      cycles,
      tools,
      window,
      ...this.facts.get(formerName(name)),
    }));
    const [problems, skipped] = [[...this.problems], new Map(this.skipped)];
    return { format, messages, cycles, agents, request, problems, skipped };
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
}
