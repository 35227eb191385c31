/** A message in the user's role may hold results, a person's words and injected text. Each becomes a message. */
import type { MessageDraft, MessageSink, MessageFacts } from "../../transcript/builder";
import { injectedKindOf, type Injected } from "../../transcript/injected";
import { isBlank, textPart, type Part } from "../../transcript/parts";

/** Each result belongs with its call, and not with what a person wrote beside it. */
export function splitResults(draft: MessageDraft): MessageDraft[] {
  const rest = draft.parts.filter((part) => part.kind !== "result");
  const results = draft.parts
    .filter((part) => part.kind === "result")
    .map((result): MessageDraft => ({
      ...draft,
      role: "tool",
      parts: [result],
      typed: false,
      injected: undefined,
    }));
  return rest.length > 0 || results.length === 0
    ? [...results, { ...draft, parts: rest }]
    : results;
}

export function addUserMessage(builder: MessageSink, draft: Omit<MessageDraft, "role">): void {
  for (const message of splitResults({ ...draft, role: "user" })) builder.add(message);
}

export interface PromptPart {
  readonly part: Part;
  /** Its kind, unless its opening shows another. Absent for what a person typed. */
  readonly injected?: Injected;
}

/** One message for each run of parts of the same kind. */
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
