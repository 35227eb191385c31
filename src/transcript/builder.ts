import { addTo, groupBy } from "../base/collections";
import { InputError, type Place } from "../base/error";
import { isSameJson, someText } from "../base/json";
import { remember } from "../base/remember";
import { excerpt } from "../base/wording";
import { injectedKindIn, injectedKindOf, isStanding, loadsSkill } from "./injected";
import { noteReasoningSize, settle, withPendingCycle } from "./settle";
import { Pairing } from "./pairing";
import { isCall, joinText, textPart, type CallPart, type Content, type Part } from "./parts";
import {
  MAIN_AGENT,
  resultOf,
  type Agent,
  type Cycle,
  type InnerUsage,
  type Message,
  type Problem,
  type Sent,
  type ToolDefinition,
  type Transcript,
} from "./transcript";

export type Writable<T> = { -readonly [Key in keyof T]: T[Key] };
type OpenMessage = Writable<Message>;
type AgentFacts = Partial<Writable<Pick<Agent, "tools" | "window" | "autoCompactedAtTokens">>>;

export type MessageDraft = Pick<Message, "role" | "parts" | "place"> &
  Partial<Omit<Message, "index" | "answers" | "rewound" | "hadRetrieved">>;

/** Where and when a message is, and whose. */
export type MessageFacts = Omit<MessageDraft, "role" | "parts">;

export type CallDraft = Pick<Cycle, "id" | "model" | "usage">;

const LONG_LIST = 16;

/** Tells prose from ids, hashes, paths and dates, which have no spaces and are seldom this long. */
const PROSE = /\S\s+\S|\P{ASCII}|^.{200}/u;

/** A message that was added, and its cycle if it has one. Some logs amend both on later lines. */
export interface Added {
  readonly message: OpenMessage;
  readonly cycle?: Writable<Cycle>;
}

/** What the reader of a single message needs of a builder. A recording passes a wrapper. */
export type MessageSink = Pick<TranscriptBuilder, "add" | "extend" | "last" | "hasCalls">;

/** What is known of the messages for one audience. */
interface ThreadState {
  systemPrompt?: OpenMessage;
  /** What has come since the last reply or rewind, in order. */
  readonly input: OpenMessage[];
  /** The text of all that has been injected. */
  readonly injected: Set<string>;
  /** It has been compacted, and no reply has come since. */
  isCompacted: boolean;
}

/** Where every reader puts what it finds. Numbering, pairing and agents are settled here. */
export class TranscriptBuilder {
  /** What holds for every call of the run, unless a call says otherwise. */
  model?: string;
  window?: number;
  tools: readonly ToolDefinition[] = [];
  request?: Transcript["request"];
  title?: string;
  project?: string;
  totals: readonly InnerUsage[] = [];

  /** Who would make the next call, where a hand-off has said so. */
  nextAgent?: string;

  /** A log that declares its agents keeps their names, even if there is only one. */
  keepsNames = false;

  /** Whether injected text and skills are recognised by their text. Early recordings did not do that. */
  recognisesInjected = true;

  readonly messages: OpenMessage[] = [];
  readonly cycles: Writable<Cycle>[] = [];
  readonly problems: Problem[] = [];
  readonly factsOf = remember<string, AgentFacts>(() => ({}));
  private readonly skipped = new Map<string, number>();
  private readonly reportedKinds = new Set<string>();
  private readonly pairing = new Pairing();
  /** A long list of parts that may be pushed to, since no finished transcript shares it yet. */
  private growing: Part[] | undefined;
  private finished: readonly Message[] = [];
  /** A thread goes by the first agent of its audience. */
  private readonly threadOf = remember<string | undefined, ThreadState>(() => ({
    input: [],
    injected: new Set(),
    isCompacted: false,
  }));

  get last(): Message | undefined {
    return this.messages.at(-1);
  }

  get hasCalls(): boolean {
    return this.cycles.length > 0;
  }

  /** Appends a message. With `call`, it is the reply of a model call. */
  add(draft: MessageDraft, call?: CallDraft): Added {
    const message = this.create(draft);
    this.extend(message, draft.parts);
    if (message.replaces === undefined) this.pair(message);
    if (this.recognisesInjected) recognise(message);
    this.append(message);
    if (!call) return { message };

    const { author: agent = MAIN_AGENT, index: messagesBefore } = message;
    return { message, cycle: this.addCycle({ agent, messagesBefore, reply: message, ...call }) };
  }

  private create(draft: MessageDraft): OpenMessage {
    // Listing every field gives all messages one shape, which keeps replay fast.
    return {
      index: this.messages.length,
      role: draft.role,
      parts: [],
      name: draft.name,
      injected: draft.injected,
      dialect: draft.dialect,
      raw: draft.raw,
      items: draft.items,
      place: draft.place,
      author: draft.author ?? (draft.role === "assistant" ? MAIN_AGENT : undefined),
      audience: draft.audience,
      typed: draft.typed ?? false,
      compaction: draft.compaction ?? false,
      restated: draft.restated ?? false,
      replaces: draft.replaces,
      handedOn: draft.handedOn ?? false,
      rewound: false,
      rewindsTo: draft.rewindsTo,
      hadRetrieved: draft.role === "assistant" && this.lastSentTo(draft)?.retrieved !== undefined,
      answers: undefined,
      time: draft.time,
    };
  }

  /** Adds a message that was logged late. It moves ahead of the latest input that `isSentAfter` it. */
  addBefore(isSentAfter: (message: Message) => boolean, draft: MessageDraft): OpenMessage {
    const { message } = this.add(draft);
    const { input } = this.threadOf(message.audience?.[0]);
    const at = input.findLastIndex((other) => other !== message && !isSentAfter(other)) + 1;
    const next = input[at];
    if (!next || next === message) return message;
    input.splice(at, 0, ...input.splice(-1));
    this.moveLastTo(next.index);
    return message;
  }

  /** Takes back the last message, a reply that no result has answered, so that another can stand for it. */
  retract(): void {
    const message = this.messages.pop();
    if (!message) return;
    for (const call of message.parts.filter(isCall)) this.pairing.forget(call, message);
  }

  /** Puts in again the messages that a compaction kept. Calls keep their ids and their results. */
  restate(kept: readonly Message[]): void {
    const replies = new Map<Message | undefined, Message>();
    const calls = new Map<Part | undefined, CallPart>();
    for (const original of kept) {
      const copy = this.create({ ...original, compaction: false, restated: true, typed: false });
      // Sizes are settled part by part, so no part may be in two messages.
      copy.parts = original.parts.map((part) => {
        const own = part.kind === "result" ? { ...part, call: calls.get(part.call) } : { ...part };
        if (isCall(own)) calls.set(part, own);
        return own;
      });
      copy.answers = replies.get(original.answers);
      replies.set(original, copy);
      this.append(copy);
    }
  }

  /** The system prompt of the calls from here on. Saying it again changes nothing. */
  setSystemPrompt(parts: readonly Part[], facts: MessageFacts): OpenMessage {
    const thread = this.threadOf(facts.audience?.[0]);
    const current = thread.systemPrompt?.rewound ? undefined : thread.systemPrompt;
    if (current && joinText(current.parts) === joinText(parts)) return current;
    const draft = { ...facts, role: "system", parts, replaces: current?.index } as const;
    return (thread.systemPrompt = this.addBefore(
      ({ role, injected }) => !current && (role !== "system" || injected !== undefined),
      draft,
    ));
  }

  /** The definitions that an agent is offered from here on. Saying them again changes nothing. */
  setTools(agent: string, tools: readonly ToolDefinition[]): void {
    const facts = this.factsOf(agent);
    const isSame = ({ raw }: ToolDefinition, at: number) => isSameJson(raw, facts.tools?.[at]?.raw);
    if (facts.tools?.length !== tools.length || !tools.every(isSame)) facts.tools = tools;
  }

  /** From here on the run sent this in place of an earlier result, as when it masks old ones. */
  rewriteResult(earlier: Message, content: readonly Content[], facts: MessageFacts): void {
    const result = resultOf(earlier);
    if (!result) return;
    const { author, audience, dialect, index: replaces } = earlier;
    const parts = [{ ...result, content, edited: true }];
    this.add({ ...facts, role: "tool", parts, author, audience, dialect, replaces });
  }

  addCycle(call: Omit<Cycle, "number">): Writable<Cycle> {
    const { agent, messagesBefore, reply, id, model = this.model, usage, sent, body } = call;
    const cycle = {
      number: this.cycles.length + 1,
      agent,
      messagesBefore,
      reply,
      id,
      model,
      usage,
      tools: this.factsOf(agent).tools,
      sent,
      body,
    };
    this.cycles.push(cycle);
    return cycle;
  }

  extend(message: OpenMessage, parts: readonly Part[]): void {
    const before = message.parts.length;
    // `concat` leaves no spare room in a list, but is quadratic, so a long list grows in place.
    if (message.parts === this.growing) for (const part of parts) this.growing.push(part);
    else message.parts = message.parts.concat(parts);
    if (before > LONG_LIST) this.growing = message.parts as Part[];
    parts.forEach((part, at) => isCall(part) && this.pairing.open(part, message, before + at));
  }

  /** Abandons the messages from index `to` on: those of one thread, or without an audience all. */
  rewind(to: number, { place, time, audience }: MessageFacts): void {
    const thread = audience?.[0];
    const isInThread = ({ audience }: Message) =>
      thread === undefined || (audience?.includes(thread) ?? true);
    const { messages } = this;
    let first;
    for (let at = to; (first = messages[at]) && !isInThread(first);) at++;
    if (!first) return;
    for (let at = messages.length - 1, message; at >= to && (message = messages[at]); at--) {
      if (isInThread(message)) message.rewound = true;
      // What an earlier rewind abandoned need not be visited again.
      if (message.audience?.[0] === thread) at = message.rewindsTo ?? at;
    }
    const parts = [textPart(`Rewound to before message ${first.index + 1}`)];
    this.add({ place, time, audience, role: "user", parts, rewindsTo: first.index });
  }

  /** Notes a record that holds no message, so that it does not vanish without a word. */
  skip(kind: string): void {
    addTo(this.skipped, kind, 1);
  }

  /** Skips a record of a kind that we do not know. One that may hold sent text is reported. */
  skipUnknown(kind: string, record: unknown, place: Place): void {
    const isReported = this.reportedKinds.has(kind);
    this.skip(kind);
    if (isReported || !someText(record, (text) => PROSE.test(text))) return;
    this.reportedKinds.add(kind);
    const message = `records of the unknown kind ${JSON.stringify(excerpt(kind, 60))} are not read, and may hold text that was sent`;
    this.problems.push({ place, message });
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
    const { request, tools, window, keepsNames, title, project, totals } = this;
    this.cycles.forEach(noteReasoningSize);
    const { messages, cycles, formerName } = settle(
      this.messages,
      withPendingCycle(this.messages, this.cycles, {
        agent: this.nextAgent,
        model: this.model,
        isRequest: request?.body !== undefined,
        toolsOf: (agent) => this.factsOf(agent).tools,
      }),
      keepsNames,
      this.finished,
    );
    [this.finished, this.growing] = [messages, undefined];
    const agents = [...groupBy(cycles, ({ agent }) => agent)].map(([name, cycles]) => ({
      name,
      cycles,
      tools,
      window,
      ...this.factsOf(formerName(name)),
    }));
    const [problems, skipped] = [[...this.problems], new Map(this.skipped)];
    return { format, messages, cycles, agents, request, title, project, totals, problems, skipped };
  }

  private lastSentTo({ author, items }: MessageDraft): Sent | undefined {
    return items && this.cycles.findLast(({ agent }) => agent === (author ?? MAIN_AGENT))?.sent;
  }

  private moveLastTo(index: number): void {
    const { messages, cycles } = this;
    messages.splice(index, 0, ...messages.splice(-1));
    const shifted = (other?: number) => (other !== undefined && other >= index ? other + 1 : other);
    messages.slice(index).forEach((message, offset) => {
      message.index = index + offset;
      message.replaces = shifted(message.replaces);
      message.rewindsTo = shifted(message.rewindsTo);
    });
    const first = cycles.findLastIndex(({ messagesBefore }) => messagesBefore <= index) + 1;
    for (const cycle of cycles.slice(first)) cycle.messagesBefore++;
  }

  private append(message: OpenMessage): void {
    const thread = this.threadOf(message.audience?.[0]);
    this.messages.push(message);
    if (message.role === "assistant" || message.rewindsTo !== undefined) thread.input.length = 0;
    else thread.input.push(message);

    if (message.compaction || message.role === "assistant") thread.isCompacted = message.compaction;
    if (!message.injected || message.role === "tool") return;
    const text = joinText(message.parts);
    message.restated ||= thread.isCompacted && thread.injected.has(text);
    thread.injected.add(text);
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

/** Sets the kind of injected text, where the reader has not. */
function recognise(message: OpenMessage): void {
  const result = resultOf(message);
  if (result && loadsSkill(result)) message.injected = "skill";
  if (message.role !== "user" || message.injected) return;
  const injected = injectedKindIn(message.parts);
  if (!injected) return;
  if (message.parts.every(injectedKindOf)) message.typed = false;
  if (!message.typed || isStanding({ injected })) message.injected = injected;
}
