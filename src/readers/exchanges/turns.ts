/** Writes what each call changed into a transcript. */
import type { MessageDraft, TranscriptBuilder } from "../../transcript/builder";
import type { Message } from "../../transcript/transcript";
import type { Conversation, Link, Turn } from "./conversation";
import { copyOf, replaceHistory } from "../shared/history";

export function writeTurns(
  turns: readonly Turn[],
  builder: TranscriptBuilder,
  agentOf: (conversation: Conversation) => string,
): void {
  const messages = new Map<Link | undefined, Message>();
  for (const turn of turns) {
    const agent = agentOf(turn.conversation);
    const facts = { ...turn.facts, audience: [agent] };
    const draftOf = ({ said }: Link): MessageDraft => {
      const { role, parts, name, dialect, raw } = said;
      return {
        ...{ ...facts, role, parts, name, dialect, raw },
        // Unlike the system prompt, a later system message goes with the history that it is in.
        injected: said.injected ?? (role === "system" ? "instructions" : undefined),
        author: role === "assistant" ? agent : undefined,
        typed: role === "user" && !said.injected && parts.every(({ kind }) => kind !== "result"),
      };
    };

    builder.rewind(messages.get(turn.rewindsTo)?.index ?? Infinity, facts);
    const { systemPrompt, tools, replacement = [], reply, call } = turn;
    if (systemPrompt)
      builder.setSystemPrompt(systemPrompt.parts, {
        ...facts,
        dialect: systemPrompt.dialect,
        raw: systemPrompt.raw,
      });
    if (tools) builder.setTools(agent, tools);
    for (const { of, content } of turn.rewrites) {
      const earlier = messages.get(of);
      if (earlier) builder.rewriteResult(earlier, content, facts);
    }
    replaceHistory(builder, replacement.map(draftOf)).forEach((message, at) =>
      messages.set(replacement[at], message),
    );
    for (const link of turn.input) messages.set(link, builder.add(copyOf(draftOf(link))).message);

    if (reply) messages.set(reply, builder.add(copyOf(draftOf(reply)), call).message);
    else if (call) builder.add({ ...facts, role: "assistant", author: agent, parts: [] }, call);
  }
}
