/** What only the whole run tells: whether a call is pending, and which names are agents. */
import { isShallowEqual } from "../base/equal";
import { MAIN_AGENT, type Cycle, type Message } from "./transcript";

/** If input follows the last reply, a last cycle stands for the call that would be made next. */
export function withPendingCycle(
  messages: readonly Message[],
  cycles: readonly Cycle[],
  next: {
    agent?: string;
    model?: string;
    isRequest: boolean;
    toolsOf: (agent: string) => Cycle["tools"];
  },
): readonly Cycle[] {
  const last = messages.findLast(
    ({ audience, rewound, rewindsTo, replaces }) =>
      audience?.length !== 0 && !rewound && (rewindsTo ?? replaces) === undefined,
  );
  if (!last) return cycles;
  const isOver = last.role === "assistant" && !(next.isRequest && isUnfinished(last));
  if (isOver && cycles.length > 0) return cycles;
  const addressee = last.role === "system" ? undefined : last.audience?.[0];
  const agent = addressee ?? next.agent ?? cycles.at(-1)?.agent ?? MAIN_AGENT;
  const previous = cycles.findLast((cycle) => cycle.agent === agent);
  // A recording may end with that very call, not yet answered.
  if (previous?.messagesBefore === messages.length) return cycles;
  const model = previous?.model ?? next.model;
  const tools = next.toolsOf(agent);
  return [
    ...cycles,
    { number: cycles.length + 1, agent, messagesBefore: messages.length, model, tools },
  ];
}

/** A request may end in a reply that the model is to continue: a paused one, or a prefix. */
const isUnfinished = ({ parts, raw }: Message) =>
  parts.at(-1)?.kind === "opaque" || raw?.prefix === true;

/**
 * Copies of the messages and cycles, in which a lone agent is `main` unless it `keepsNames`. A message
 * that is as it was `before` is the very same object, so all that is remembered of it still holds.
 */
export function settle(
  open: readonly Message[],
  calls: readonly Cycle[],
  keepsNames: boolean,
  before: readonly Message[],
) {
  const agents = new Set(keepsNames ? [] : calls.map(({ agent }) => agent));
  const [only = MAIN_AGENT] = agents.size === 1 ? agents : [];
  // Swapped, so that a `main` which never made a call keeps its messages to itself.
  const rename = (name: string) => (name === only ? MAIN_AGENT : name === MAIN_AGENT ? only : name);

  const messages: Message[] = [];
  const begun = new Set<string | undefined>();
  for (const message of open) {
    const { role, name, author, answers } = message;
    const audience = role === "system" && name && agents.has(name) ? [name] : message.audience;
    if (role !== "system" && !message.compaction && !message.injected) begun.add(audience?.[0]);
    const earlier = before[message.index];
    const renamed = only === MAIN_AGENT ? audience : audience?.map(rename);
    const copy = {
      ...message,
      // Where the file lacks what a compaction replaced, that is simply how the thread starts.
      compaction: message.compaction && begun.has(audience?.[0]),
      author: author && rename(author),
      audience: isSameList(renamed, earlier?.audience) ? earlier?.audience : renamed,
      answers: answers && messages[answers.index],
    };
    messages.push(earlier && isShallowEqual(copy, earlier) ? earlier : copy);
  }
  const cycles = calls.map((call) => ({
    number: call.number,
    agent: rename(call.agent),
    messagesBefore: call.messagesBefore,
    reply: call.reply && messages[call.reply.index],
    id: call.id,
    model: call.model,
    usage: call.usage,
    tools: call.tools,
    sent: call.sent,
    body: call.body,
  }));
  return { messages, cycles, formerName: rename };
}

const isSameList = (a?: readonly string[], b?: readonly string[]) =>
  a?.length === b?.length && isShallowEqual(a, b);

/** Gives the reasoning in a reply its true size, where the usage reports it. */
export function noteReasoningSize({ reply, usage }: Cycle): void {
  if (!reply || !usage?.reasoningTokens) return;
  const reasoning = reply.parts.filter((part) => part.kind === "reasoning");
  const reportedTokens = Math.round(usage.reasoningTokens / reasoning.length);
  if (reasoning.every((part) => part.reportedTokens === reportedTokens)) return;
  const parts = reply.parts.map((part) =>
    part.kind === "reasoning" ? { ...part, reportedTokens } : part,
  );
  Object.assign(reply, { parts });
}
