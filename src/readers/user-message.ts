import type { MessageDraft, MessageSink } from "../transcript/builder";

/**
 * Adds a message in the user's role. Results travel in these, and each belongs with its call
 * rather than with what a person wrote beside it, so each becomes a message of its own.
 */
export function addUserMessage(builder: MessageSink, draft: Omit<MessageDraft, "role">): void {
  const results = draft.parts.filter((part) => part.kind === "result");
  const rest = draft.parts.filter((part) => part.kind !== "result");
  for (const result of results) {
    builder.add({ ...draft, role: "tool", parts: [result], typed: false });
  }
  if (rest.length > 0 || results.length === 0) builder.add({ ...draft, role: "user", parts: rest });
}
