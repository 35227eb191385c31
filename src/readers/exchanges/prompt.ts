/** What a request asks, in the form in which one call is compared with another. */
import { asString, dig, type JsonObject } from "../../base/json";
import { isBlank } from "../../transcript/parts";
import type { Message, Utterance } from "../../transcript/transcript";
import { promptMessages } from "../shared/user-message";
import type { Exchange } from "./conversation";

export const storedConversationOf = ({ conversation }: JsonObject) =>
  asString(dig(conversation, "id") ?? conversation);

/** The id of the response or conversation, stored on the server, that the request's prompt follows. */
export const followedBy = (body: JsonObject) =>
  asString(body.previous_response_id) ?? storedConversationOf(body);

/** The name of the model, for the APIs that have it in the address. */
export const modelInAddress = (url: string) => /models\/([^:/]+):/.exec(url)?.[1];

/** `messages` are those of `body`. If they are `fromStart`, the first may be its system prompt. */
export function promptIn(
  messages: readonly Message[],
  body: JsonObject,
  fromStart = true,
): Pick<Exchange, "systemPrompt" | "prompt"> {
  const [first] = messages;
  const hasPrompt =
    fromStart && first?.role === "system" && (!followedBy(body) || Boolean(body.instructions));
  return {
    systemPrompt: hasPrompt ? first : undefined,
    prompt: messages.slice(hasPrompt ? 1 : 0).flatMap(byKind),
  };
}

/** Agents send text of their own in the same message as a person's. */
function byKind(message: Message): Utterance[] {
  const { role, parts, name, injected, dialect, raw, items, place } = message;
  const isSplit = role === "user" && !raw && parts.length > 1 && !parts.every(isBlank);
  if (!isSplit) return [{ role, parts, name, injected, dialect, raw, items }];
  const pieces = parts.map((part) => ({ part }));
  return promptMessages(pieces, { dialect, items, place });
}
