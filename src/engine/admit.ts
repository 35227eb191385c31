/** Which messages an agent may see, and in what form. */
import { rememberByValue, rememberWeakly } from "../base/remember";
import type { Settings } from "../policy/presets";
import { followsRun, isRecorded } from "../policy/strategies";
import type { Sizes } from "../tokens/sizes";
import { isStanding } from "../transcript/injected";
import { isBlank, isCall, textPart, type Part, type ResultPart } from "../transcript/parts";
import { isAppended, resultOf, type Message, type Utterance } from "../transcript/transcript";
import type { Category, Entry, Repair } from "./steps";

/** Why a message never enters an agent's history. */
export type Exclusion = "elsewhere" | "compaction" | "rewrite" | "rewind" | "others" | "empty";

/** All that decides how an agent sees a message. Most changes of policy leave it as it is. */
export const viewpointOf = (agent: string, settings: Settings) => ({
  agent,
  others: settings.others,
  followsRun: followsRun(settings),
  isRecorded: isRecorded(settings),
});

type Viewpoint = ReturnType<typeof viewpointOf>;

/** What an agent is sent for this message, or why it is sent nothing. */
export function seenFrom(viewpoint: Viewpoint, message: Message): Utterance | Exclusion {
  const { agent, others, followsRun, isRecorded } = viewpoint;
  if (message.audience && !message.audience.includes(agent)) return "elsewhere";
  if (message.rewindsTo !== undefined) return "rewind";
  if ((message.compaction || message.restated) && !followsRun) return "compaction";
  if (message.replaces !== undefined && message.role === "tool") return "rewrite";
  if (message.parts.every(isBlank) && (!message.items || isAppended(message))) return "empty";
  if (message.author === undefined || message.author === agent) return message;
  if (message.handedOn && (others === "text" ? followsRun : isRecorded)) return message;
  if (others === "none") return "others";
  const quoted = others === "all" ? quoteAll(message) : quoteText(message);
  return quoted.parts.length > 0 ? quoted : "others";
}

/**
 * What an entry starts from, which no policy changes. Messages and parts lie scattered among a
 * transcript's text, so looking at them again under each policy would take most of a replay's time.
 * For that reason a step compares them with `undefined`: a test for truth would load them.
 */
export interface Blueprint extends Pick<
  Entry,
  "message" | "source" | "repair" | "index" | "role" | "blockCount" | "category" | "wholeTokens"
> {
  /** It starts a turn. */
  readonly typed: boolean;
  /** The index of the message whose call it answers, or -1. */
  readonly answersAt: number;
  /** It is a reply, which results may answer. */
  readonly isReply: boolean;
  /** It is the run's own compaction, or it replaces an earlier message. */
  readonly isEdit: boolean;
  /** Its result, unless that may never be trimmed, and the size of that alone. */
  readonly trimmable: ResultPart | undefined;
  readonly trimmableTokens: number;
  readonly callCount: number;
  readonly hasReasoning: boolean;
  /** It is a caller's own item, and one that was appended to a live agent. */
  readonly isGiven: boolean;
  readonly isAppended: boolean;
  /** A caller sends it as the provider's own summary of all before it. */
  readonly compacts: boolean;
}

export function categoryOf(message: Utterance): Category {
  if (message.injected) return isStanding(message) ? "instructions" : "injected";
  return message.role === "tool" || resultOf(message) ? "results" : message.role;
}

export function blueprintOf(
  message: Utterance,
  sizes: Sizes,
  source?: Message,
  repair?: Repair,
): Blueprint {
  const result = resultOf(message);
  const trimmable = repair || result?.quotesPerson || result?.isFixed ? undefined : result;
  const own = repair ? undefined : source;
  let [blockCount, callCount, hasReasoning, followsCall] = [0, 0, false, false];
  for (const part of message.parts) {
    if (isBlank(part)) continue;
    if (!isCall(part) || !followsCall) blockCount++;
    if ((followsCall = isCall(part))) callCount++;
    hasReasoning ||= part.kind === "reasoning";
  }
  return {
    message,
    source,
    repair,
    index: own?.index ?? -1,
    role: message.role,
    blockCount,
    category: repair === "summary" ? repair : categoryOf(message),
    wholeTokens: sizes.message(message),
    typed: own?.typed === true,
    answersAt: own?.answers?.index ?? -1,
    isReply: own?.role === "assistant",
    isEdit: own?.compaction === true || own?.replaces !== undefined,
    trimmable,
    trimmableTokens: trimmable ? sizes.part(trimmable) : 0,
    callCount,
    hasReasoning,
    isGiven: message.items !== undefined,
    isAppended: isAppended(message),
    compacts:
      message.items !== undefined &&
      message.parts.some((part) => part.kind === "opaque" && part.compacts),
  };
}

export type Admission = Blueprint | Exclusion;

/** How each of these messages enters the agent's history. The list may still grow. */
export const admissionsOf = (
  agent: string,
  messages: readonly Message[],
  settings: Settings,
  sizes: Sizes,
): ((at: number) => Admission) => admissionsBy(messages)(sizes)(viewpointOf(agent, settings));

const admissionsBy = rememberWeakly((messages: readonly Message[]) =>
  rememberWeakly((sizes: Sizes) =>
    rememberByValue((viewpoint: Viewpoint) => {
      const known: Admission[] = [];
      return (at: number) => (known[at] ??= admit(viewpoint, messages[at] as Message, sizes));
    }),
  ),
);

function admit(viewpoint: Viewpoint, source: Message, sizes: Sizes): Admission {
  const seen = seenFrom(viewpoint, source);
  if (typeof seen === "string") return seen;
  const blueprints = blueprintsBy(sizes);
  let blueprint = blueprints.get(seen);
  if (!blueprint) blueprints.set(seen, (blueprint = blueprintOf(seen, sizes, source)));
  return blueprint;
}

const blueprintsBy = rememberWeakly<Sizes, WeakMap<Utterance, Blueprint>>(() => new WeakMap());

// These forms are remembered because sizes are: the same object is never counted twice.

/** A result that cannot stand as one, because no call in the view asks for it. */
export const resultAsText = rememberWeakly((message: Utterance): Utterance => {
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
