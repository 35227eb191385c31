/** Rule 1: which messages an agent may see, and in what form. */
import { remember, rememberWeakly } from "../base/remember";
import type { Settings } from "../policy/presets";
import type { Sizes } from "../tokens/sizes";
import { isBlank, textPart, type Part } from "../transcript/parts";
import { resultOf, type Message, type Utterance } from "../transcript/transcript";
import { arrivalOf, type Arrival } from "./arrival";

/** Why a message never enters an agent's history. */
export type Exclusion = "elsewhere" | "compaction" | "rewrite" | "rewind" | "others" | "empty";

type Outlook = Pick<Settings, "strategy" | "others">;

/** What `agent` is sent for this message, or why it is sent nothing. */
export function seenBy(
  agent: string,
  message: Message,
  { strategy, others }: Outlook,
): Utterance | Exclusion {
  if (message.audience && !message.audience.includes(agent)) return "elsewhere";
  if (message.rewindsTo !== undefined) return "rewind";
  if ((message.compaction || message.restated) && strategy !== "recorded") return "compaction";
  if (message.replaces !== undefined && message.role === "tool") return "rewrite";
  if (message.parts.every(isBlank)) return "empty";
  if (message.author === undefined || message.author === agent) return message;
  if (message.handedOn && strategy === "recorded") return message;
  if (others === "none") return "others";
  const quoted = others === "all" ? quoteAll(message) : quoteText(message);
  return quoted.parts.length > 0 ? quoted : "others";
}

/** What a message means to one agent's history. */
export interface Sight {
  readonly index: number;
  readonly source: Message;
  readonly answers: Message | undefined;
  readonly compaction: boolean;
  /** Absent for a rewind, a rewrite, and a compaction that is not applied. */
  readonly arrival: Arrival | undefined;
}

/** Undefined if it means nothing. */
export function sightOf(
  agent: string,
  source: Message,
  outlook: Outlook,
  sizes: Sizes,
): Sight | undefined {
  const seen = seenBy(agent, source, outlook);
  if (seen === "elsewhere" || seen === "others" || seen === "empty") return undefined;
  const arrival = typeof seen === "string" ? undefined : arrivalOf(seen, sizes, source);
  const { index, answers, compaction } = source;
  return { index, source, answers, compaction, arrival };
}

/** The same for all messages. Few settings bear on it, so most changes of policy find it ready. */
export function sightsOf(
  agent: string,
  messages: readonly Message[],
  { strategy, others }: Outlook,
  sizes: Sizes,
): readonly Sight[] {
  return sightsBy(messages)(sizes)(JSON.stringify([agent, strategy === "recorded", others]));
}

const sightsBy = rememberWeakly((messages: readonly Message[]) =>
  rememberWeakly((sizes: Sizes) =>
    remember((json: string) => {
      const [agent, isRecorded, others] = JSON.parse(json) as [string, boolean, Outlook["others"]];
      const outlook = { strategy: isRecorded ? "recorded" : "full", others } as const;
      return messages
        .map((message) => sightOf(agent, message, outlook, sizes))
        .filter((sight) => sight !== undefined);
    }),
  ),
);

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
