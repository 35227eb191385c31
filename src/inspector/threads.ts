/** Which call started each sub-agent, so that its work can be shown under that call. */
import { rememberWeakly } from "../base/remember";
import { isCall, joinText } from "../transcript/parts";
import { resultOf, type Message, type Transcript } from "../transcript/transcript";

/** This much of a task is looked for in the arguments of a call. */
const TASK_CHARACTERS = 80;

export interface SubAgentPlaces {
  /** The indexes of all messages, with each sub-agent's after the call that started it. */
  readonly order: Int32Array;
  /** For each sub-agent, the sub-agents that led to it and then itself. */
  readonly lineages: ReadonlyMap<string, readonly string[]>;
  /** The lineage of the sub-agent whose thread holds a message. It is empty for any other message. */
  readonly lineageAt: (index: number) => readonly string[];
}

const NONE: readonly string[] = [];

const ownerOf = (message: Message | undefined) =>
  message?.audience?.length === 1 ? message.audience[0] : undefined;

export const threadsOf = rememberWeakly(({ messages, agents }: Transcript): SubAgentPlaces => {
  const lineages = new Map<string, readonly string[]>();
  const lineageAt = (index: number) => lineages.get(ownerOf(messages[index]) ?? "") ?? NONE;
  const started = new Map<Message, Message[]>();
  const apart = agents
    .slice(1)
    .filter(
      ({ name, cycles }) =>
        ownerOf(cycles[0]?.reply ?? messages[(cycles[0]?.messagesBefore ?? 0) - 1]) === name,
    );
  for (const { name } of apart) {
    const thread = messages.filter((message) => ownerOf(message) === name);
    const starter = starterOf(thread, messages);
    if (!starter) continue;
    lineages.set(name, [...lineageAt(starter.index), name]);
    started.set(starter, [...(started.get(starter) ?? []), ...thread]);
  }

  const order = new Int32Array(messages.length).map((_, index) => index);
  let placed = 0;
  const place = (message: Message) => {
    order[placed++] = message.index;
    started.get(message)?.forEach(place);
  };
  if (started.size > 0) messages.filter(({ index }) => lineageAt(index) === NONE).forEach(place);
  return { order, lineages, lineageAt };
});

/** The latest call that gives the thread's task, or else one that was waiting for its result meanwhile. */
function starterOf(thread: readonly Message[], messages: readonly Message[]): Message | undefined {
  const [first] = thread;
  if (!first) return undefined;
  const task = thread.find(({ typed }) => typed)?.parts.slice(-1) ?? [];
  const quoted = JSON.stringify(joinText(task).trim().slice(0, TASK_CHARACTERS)).slice(1, -1);
  const givesTask = ({ index, parts }: Message) =>
    index < first.index && parts.some((part) => isCall(part) && part.args.includes(quoted));
  // A shorter task, such as "go", is in many calls by chance.
  const giver = quoted.length > 8 ? messages.findLast(givesTask) : undefined;
  const awaited = (message: Message) =>
    message.index > (thread.at(-1)?.index ?? 0) &&
    resultOf(message) &&
    (message.answers?.index ?? Infinity) < first.index;
  return giver ?? messages.find(awaited)?.answers;
}
