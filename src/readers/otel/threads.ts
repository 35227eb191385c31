/** Each agent's spans, as the conversations that their prompts add up to. */
import { asString } from "../../base/json";
import { remember } from "../../base/remember";
import type { TranscriptBuilder } from "../../transcript/builder";
import { MAIN_AGENT } from "../../transcript/transcript";
import { AgentNames } from "../shared/agent-names";
import { Conversation, type Exchange, type CallDiff } from "../exchanges/conversation";
import { Conversations } from "../exchanges/conversations";
import { inputOf, outputOf, resultIn, toolsOf, readSpanUsage } from "./messages";
import type { Span } from "./spans";
import { writeDiffs } from "../exchanges/diffs";

interface TracedAgent {
  /** An agent that is started afresh has a new conversation. */
  readonly conversations: Conversations;
  latest?: Conversation;
}

const factsOf = ({ place, start }: Span) => ({ place, time: start });

export class SpanThreads {
  private readonly names = new AgentNames();
  private readonly agentNamed = remember<string | undefined, TracedAgent>(() => ({
    conversations: new Conversations(),
  }));
  private readonly threads = new Map<Conversation, string>();
  /** Tools that have run since a last call. Their spans are used only if no prompt holds their results. */
  private readonly tools = new Map<Conversation | undefined, Span[]>();
  private readonly diffs: CallDiff[] = [];

  constructor(private readonly builder: TranscriptBuilder) {}

  addCall(span: Span, name: string | undefined): void {
    const { builder } = this;
    const agent = this.agentNamed(name);
    const input = builder.tolerate(() => inputOf(span));
    const systemPrompt = input?.[0]?.role === "system" ? input[0] : undefined;
    const prompt = input?.slice(systemPrompt ? 1 : 0) ?? [];
    const tools = builder.tolerate(() => toolsOf(span));
    const { attributes } = span;
    const model = asString(
      attributes["gen_ai.response.model"] ?? attributes["gen_ai.request.model"],
    );
    const exchange: Exchange = {
      facts: factsOf(span),
      systemPrompt,
      tools: tools?.length ? tools : undefined,
      prompt,
      reply: { role: "assistant", parts: outputOf(span) },
      call: { model, usage: readSpanUsage(attributes) },
    };

    // Some instrumentations leave out the prompt, or give only what is new in it.
    const isPartial = prompt.length === 0 || prompt[0]?.role === "tool";
    if (!input && agent.latest) this.addResults(agent.latest);
    const diff = isPartial
      ? agent.conversations.addAfter(exchange, agent.latest ?? new Conversation())
      : agent.conversations.add(exchange);
    const { conversation } = diff;
    if (!this.threads.has(conversation)) {
      const isMain = name === undefined && !agent.latest;
      this.threads.set(conversation, isMain ? MAIN_AGENT : this.names.take(name ?? MAIN_AGENT));
    }
    this.diffs.push(diff);
    this.tools.set((agent.latest = conversation), []);
  }

  noteTool(span: Span, name: string | undefined): void {
    this.tools.get(this.agentNamed(name).latest)?.push(span);
  }

  end(): void {
    for (const conversation of this.threads.keys()) this.addResults(conversation);
    writeDiffs(this.diffs, this.builder, (each) => this.threads.get(each) ?? MAIN_AGENT);
  }

  private addResults(conversation: Conversation): void {
    for (const span of this.tools.get(conversation)?.splice(0) ?? []) {
      const result = resultIn(span);
      if (result) this.diffs.push(conversation.extend({ facts: factsOf(span), prompt: [result] }));
    }
  }
}
