/** One prompt may hold a person's words among the agent's own. Each kind becomes a message. */
import type { MessageDraft, MessageFacts } from "../../transcript/builder";
import { injectedKindOf, type Injected } from "../../transcript/injected";
import { isBlank, textPart, type Part } from "../../transcript/parts";

export interface PromptPart {
  readonly part: Part;
  /** What it is, unless its look says better. Absent for what a person typed. */
  readonly injected?: Injected;
}

export function promptMessages(pieces: readonly PromptPart[], facts: MessageFacts): MessageDraft[] {
  const messages: (MessageDraft & { parts: Part[] })[] = [];
  for (const { part, injected: given } of pieces) {
    if (isBlank(part)) continue;
    const injected = injectedKindOf(part) ?? given;
    const last = messages.at(-1);
    if (last && last.injected === injected) last.parts.push(part);
    else messages.push({ ...facts, role: "user", parts: [part], injected, typed: !injected });
  }
  return messages;
}

/** Text that was sent, cut around the lines of it that a person typed. */
export function cutAround(sent: string, typed: string): PromptPart[] {
  const words = typed.trim();
  if (!words) return [{ part: textPart(sent), injected: "reminder" }];
  const start = `\n${sent}\n`.lastIndexOf(`\n${words}\n`);
  if (start < 0) return [{ part: textPart(sent) }];
  return [
    { part: textPart(sent.slice(0, start)), injected: "environment" },
    { part: textPart(words) },
    { part: textPart(sent.slice(start + words.length)), injected: "reminder" },
  ];
}
