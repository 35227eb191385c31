/** Rule 1: which messages an agent may see, and in what form. */
import { rememberWeakly } from "../base/remember";
import type { Settings } from "../policy/presets";
import { isBlank, textPart, type Part } from "../transcript/parts";
import { resultOf, type Message, type Utterance } from "../transcript/transcript";

/** Why a message never enters an agent's history. */
export type Exclusion = "elsewhere" | "compaction" | "rewind" | "others" | "empty";

/** What `agent` is sent for this message, or why it is sent nothing. */
export function seenBy(
  agent: string,
  message: Message,
  { strategy, others }: Pick<Settings, "strategy" | "others">,
): Utterance | Exclusion {
  if (message.audience && !message.audience.includes(agent)) return "elsewhere";
  if (message.rewindsTo !== undefined) return "rewind";
  if (message.compaction && strategy !== "recorded") return "compaction";
  if (message.parts.every(isBlank)) return "empty";
  if (message.author === undefined || message.author === agent) return message;
  if (message.handedOn && strategy === "recorded") return message;
  if (others === "none") return "others";
  const quoted = others === "all" ? quoteAll(message) : quoteText(message);
  return quoted.parts.length > 0 ? quoted : "others";
}

// These forms are remembered because sizes are: the same object is never counted twice.

/** A result that cannot stand as one, because no call in the view asks for it. */
export const resultAsText = rememberWeakly((message: Message): Utterance => {
  const tool = resultOf(message)?.tool ?? "a tool call";
  return { role: "user", parts: [textPart(`Result of ${tool}:`), ...message.parts] };
});

const quoteText = rememberWeakly((message: Message) => quote(message, false));
const quoteAll = rememberWeakly((message: Message) => quote(message, true));

/** Another agent's message as user text. Its reasoning is private. */
function quote({ author: name, parts }: Message, withToolTraffic: boolean): Utterance {
  const quoted = parts.flatMap((part): Part[] => {
    if (part.kind === "text") return isBlank(part) ? [] : [textPart(`${name}: ${part.text}`)];
    if (!withToolTraffic) return [];
    if (part.kind === "call") return [textPart(`${name} called ${part.tool} with ${part.args}`)];
    return part.kind === "result" ? [textPart(`${name} got from ${part.tool}:`), part] : [];
  });
  return { role: "user", name, parts: quoted };
}
