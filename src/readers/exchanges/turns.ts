/** Writes what each call changed into a transcript. */
import type {
  CallDraft,
  MessageDraft,
  MessageFacts,
  TranscriptBuilder,
} from "../../transcript/builder";
import type { Message, Utterance } from "../../transcript/transcript";
import type { Conversation, Link, Turn } from "./conversation";
import { copyOf, replaceHistory } from "../shared/history";

export function writeTurns(
  turns: readonly Turn[],
  builder: TranscriptBuilder,
  agentOf: (conversation: Conversation) => string,
): void {
  const writer = new TurnWriter(builder);
  for (const turn of turns) {
    const { reply, call } = turn;
    const agent = agentOf(turn.conversation);
    const facts = { ...turn.facts, audience: [agent] };
    writer.writePrompt(turn, agent, facts);
    if (reply) writer.add(reply, draftOf(reply.said, agent, facts), call);
    else if (call) builder.add({ ...facts, role: "assistant", author: agent, parts: [] }, call);
  }
}

export class TurnWriter {
  private readonly messages = new Map<Link | undefined, Message>();
  private systemPrompt: Message | undefined;

  constructor(private readonly builder: TranscriptBuilder) {}

  /** Whether the turn goes back to before the system prompt that is in force. */
  rewindsPrompt({ rewindsTo }: Turn): boolean {
    return (this.messages.get(rewindsTo)?.index ?? Infinity) < (this.systemPrompt?.index ?? -1);
  }

  /** All that a turn changed before its reply. */
  writePrompt(turn: Turn, agent: string, facts: MessageFacts): void {
    const { builder, messages } = this;
    builder.rewind(messages.get(turn.rewindsTo)?.index ?? Infinity, facts);
    const { systemPrompt, tools, replacement = [] } = turn;
    if (systemPrompt)
      this.systemPrompt = builder.setSystemPrompt(systemPrompt.parts, {
        items: systemPrompt.items,
        ...facts,
        dialect: systemPrompt.dialect,
        raw: systemPrompt.raw,
      });
    if (tools) builder.setTools(agent, tools);
    for (const { of, content } of turn.rewrites) {
      const earlier = messages.get(of);
      if (earlier) builder.rewriteResult(earlier, content, facts);
    }
    const drafts = replacement.map(({ said }) => draftOf(said, agent, facts));
    replaceHistory(builder, drafts).forEach((message, at) =>
      messages.set(replacement[at], message),
    );
    for (const link of turn.input) this.add(link, draftOf(link.said, agent, facts));
  }

  add(link: Link, draft: MessageDraft, call?: CallDraft): Message {
    const { message } = this.builder.add(copyOf(draft), call);
    this.messages.set(link, message);
    return message;
  }
}

export function draftOf(said: Utterance, agent: string, facts: MessageFacts): MessageDraft {
  const { role, parts, name, dialect, raw, items } = said;
  return {
    items,
    ...facts,
    role,
    parts,
    name,
    dialect,
    raw,
    // Unlike the system prompt, a later system message goes with the history that it is in.
    injected: said.injected ?? (role === "system" ? "instructions" : undefined),
    author: role === "assistant" ? agent : undefined,
    typed: role === "user" && !said.injected && parts.every(({ kind }) => kind !== "result"),
  };
}
