/** Writes what each call changed into a transcript. */
import type {
  CallDraft,
  MessageDraft,
  MessageFacts,
  TranscriptBuilder,
} from "../../transcript/builder";
import type { Message, Utterance } from "../../transcript/transcript";
import type { Conversation, Link, CallDiff } from "./conversation";
import { copyOf, replaceHistory } from "../shared/history";

export function writeDiffs(
  diffs: readonly CallDiff[],
  builder: TranscriptBuilder,
  agentOf: (conversation: Conversation) => string,
): void {
  const writer = new DiffWriter(builder);
  for (const diff of diffs) {
    const { reply, call } = diff;
    const agent = agentOf(diff.conversation);
    const facts = { ...diff.facts, audience: [agent] };
    writer.writePrompt(diff, agent, facts);
    if (reply) writer.add(reply, draftOf(reply.said, agent, facts), call);
    else if (call) builder.add({ ...facts, role: "assistant", author: agent, parts: [] }, call);
  }
}

export class DiffWriter {
  private readonly messages = new Map<Link | undefined, Message>();
  private systemPrompt: Message | undefined;

  constructor(private readonly builder: TranscriptBuilder) {}

  /** Whether the diff goes back to before the system prompt that is in force. */
  rewindsPrompt({ rewindsTo }: CallDiff): boolean {
    return (this.messages.get(rewindsTo)?.index ?? Infinity) < (this.systemPrompt?.index ?? -1);
  }

  /** All that a diff changed before its reply. */
  writePrompt(diff: CallDiff, agent: string, facts: MessageFacts): void {
    const { builder, messages } = this;
    builder.rewind(messages.get(diff.rewindsTo)?.index ?? Infinity, facts);
    const { systemPrompt, tools, replacement = [] } = diff;
    if (systemPrompt)
      this.systemPrompt = builder.setSystemPrompt(systemPrompt.parts, {
        items: systemPrompt.items,
        ...facts,
        dialect: systemPrompt.dialect,
        raw: systemPrompt.raw,
      });
    if (tools) builder.setTools(agent, tools);
    for (const { of, content } of diff.rewrites) {
      const earlier = messages.get(of);
      if (earlier) builder.rewriteResult(earlier, content, facts);
    }
    const drafts = replacement.map(({ said }) => draftOf(said, agent, facts));
    replaceHistory(builder, drafts).forEach((message, at) =>
      messages.set(replacement[at], message),
    );
    for (const link of diff.input) this.add(link, draftOf(link.said, agent, facts));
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
