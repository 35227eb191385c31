import type { MessageDraft, MessageSink } from "../../transcript/builder";

/**
 * A message in the user's role. Results travel in these, and each belongs with its call rather
 * than with what a person wrote beside it, so each becomes a message of its own.
 */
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
