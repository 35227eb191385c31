/** Each span repeats its call's whole prompt. What is new in it joins the thread that it continues. */
import { asString, stringifyJson, tryParseJson } from "../base/json";
import type { TranscriptBuilder } from "../transcript/builder";
import { isCall, joinText } from "../transcript/parts";
import { MAIN_AGENT } from "../transcript/transcript";
import { AgentNames } from "./agent-names";
import { inputOf, outputOf, resultIn, toolsOf, readSpanUsage, type Said } from "./otel-messages";
import type { Span } from "./otel-spans";

interface Thread {
  readonly name: string;
  /** The keys of its last prompt and the reply to that, system messages aside. */
  keys: string[];
  /** Tools that have run since. Their spans are used only if no prompt holds their results. */
  tools: Span[];
}

export class Threads {
  private readonly names = new AgentNames();
  /** An agent that is started afresh gets another thread. */
  private readonly byAgent = new Map<string | undefined, Thread[]>();

  constructor(private readonly builder: TranscriptBuilder) {}

  addCall(span: Span, agent: string | undefined): void {
    const input = inputOf(span);
    const conversation = input?.filter(({ role }) => role !== "system") ?? [];
    const keys = conversation.map(keyOf);
    const threads = this.byAgent.get(agent) ?? [];
    this.byAgent.set(agent, threads);

    // Some instrumentations leave out the prompt, or give only what is new in it.
    const isPartial = !input || conversation[0]?.role === "tool";
    const extended = isPartial
      ? threads.at(-1)
      : threads.findLast((thread) => thread.keys.every((key, at) => key === keys[at]));
    const edited = extended
      ? undefined
      : threads.findLast((thread) => keys.includes(thread.keys.at(-1) ?? ""));
    const thread = extended ?? edited ?? this.start(agent, threads);
    const add = (said: Said, compaction = false) => this.add(said, thread, span, compaction);

    if (!input) this.addResults(thread);
    if (!extended && !edited)
      input?.filter(({ role }) => role === "system").forEach((said) => add(said));
    const known = edited
      ? keys.lastIndexOf(thread.keys.at(-1) ?? "") + 1
      : isPartial
        ? 0
        : thread.keys.length;
    // The run has changed its own history, so what it kept stands as a compaction.
    if (edited) conversation.slice(0, known).forEach((said) => add(said, true));
    conversation.slice(known).forEach((said) => add(said));
    thread.keys = isPartial ? [...thread.keys, ...keys] : keys;
    thread.tools = [];
    this.addReply(span, thread);
  }

  noteTool(span: Span, agent: string | undefined): void {
    this.byAgent.get(agent)?.at(-1)?.tools.push(span);
  }

  end(): void {
    for (const thread of [...this.byAgent.values()].flat()) this.addResults(thread);
  }

  private start(agent: string | undefined, threads: Thread[]): Thread {
    const isMain = agent === undefined && threads.length === 0;
    const thread = {
      name: isMain ? MAIN_AGENT : this.names.take(agent ?? MAIN_AGENT),
      keys: [],
      tools: [],
    };
    threads.push(thread);
    return thread;
  }

  private addReply(span: Span, { name, keys }: Thread): void {
    const { attributes, place, start: time } = span;
    const reply = { role: "assistant", parts: outputOf(span) } as const;
    const model = asString(
      attributes["gen_ai.response.model"] ?? attributes["gen_ai.request.model"],
    );
    this.builder.add(
      { ...reply, author: name, audience: [name], place, time },
      { model, usage: readSpanUsage(attributes) },
    );
    if (reply.parts.length > 0) keys.push(keyOf(reply));
    const facts = this.builder.factsOf(name);
    if (!facts.tools?.length) facts.tools = toolsOf(span);
  }

  private addResults(thread: Thread): void {
    for (const span of thread.tools.splice(0)) {
      const result = resultIn(span);
      if (result) this.add(result, thread, span, false);
      if (result) thread.keys.push(keyOf(result));
    }
  }

  private add(
    said: Said,
    { name }: Thread,
    { place, start: time }: Span,
    compaction: boolean,
  ): void {
    const author = said.role === "assistant" ? name : undefined;
    const typed = said.role === "user" && !compaction;
    this.builder.add({ ...said, author, audience: [name], place, time, typed, compaction });
  }
}

/** The same for a reply and for its echo in later prompts, which may lack its reasoning and ids. */
function keyOf({ role, parts }: Said): string {
  const calls = parts.filter(isCall).map(({ tool, args }) => [tool, tryParseJson(args) ?? args]);
  const text = joinText(parts.filter(({ kind }) => kind !== "reasoning")).trim();
  return `${role} ${calls.length > 0 ? stringifyJson(calls) : text}`;
}
