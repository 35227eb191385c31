/** Look-ups into the transcript, each built when first needed. */
import { rememberWeakly } from "../base/remember";
import { lastIndexWhere } from "../base/search";
import type { Session } from "../replay/session";
import type { Sizes } from "../tokens/sizes";
import type { Message } from "../transcript/transcript";
import type { Stage } from "./stage";

interface Sums {
  readonly messages: readonly Message[];
  /** There is one for each agent. */
  readonly sizes: readonly (Sizes | undefined)[];
  readonly before: Uint32Array;
}

/** The latest for each run, by its first message, which a log keeps as it grows. */
const latestSums = new WeakMap<object, Sums>();

/** How many messages a transcript still has as an earlier one had them. */
export function sharedLength(earlier: readonly Message[], messages: readonly Message[]): number {
  let length = 0;
  while (length < earlier.length && earlier[length] === messages[length]) length++;
  return length;
}

/** While messages are sized as they were, only those that were appended are added up. */
const tokensBefore = rememberWeakly((session: Session) => {
  const { messages, agents } = session.transcript;
  const sizes = agents.map(({ cycles: [first] }) => first?.reply && session.sizesOf(first.reply));
  const earlier = latestSums.get(messages[0] ?? session);
  const isSizedAlike = earlier && sizes.every((each, at) => each && each === earlier.sizes[at]);
  const from = isSizedAlike ? sharedLength(earlier.messages, messages) : 0;

  const before = new Uint32Array(messages.length + 1);
  if (isSizedAlike) before.set(earlier.before.subarray(0, from + 1));
  let sum = before[from] ?? 0;
  for (const message of messages.slice(from))
    before[message.index + 1] = sum +=
      (message.rewindsTo === undefined && session.sizesOf(message)?.message(message)) || 0;
  latestSums.set(messages[0] ?? session, { messages, sizes, before });
  return before;
});

/** The size of the first so many messages. */
export const tokensUpTo = ({ session, isCounted }: Stage, count: number) =>
  isCounted ? tokensBefore(session)[count] : undefined;

/** The size of the messages with these indexes. */
export function tokensOf(
  { session, isCounted }: Stage,
  indexes: ArrayLike<number>,
): number | undefined {
  if (!isCounted) return undefined;
  const sums = tokensBefore(session);
  let tokens = 0;
  for (let at = 0; at < indexes.length; at++) {
    const index = indexes[at] ?? 0;
    tokens += (sums[index + 1] ?? 0) - (sums[index] ?? 0);
  }
  return tokens;
}

/** The cycle that a message is the reply of, if it is one. */
export function cycleOf({ transcript: { cycles } }: Session, message: Message): number | undefined {
  if (message.role !== "assistant") return undefined;
  const last = lastIndexWhere(cycles, ({ messagesBefore }) => messagesBefore <= message.index);
  for (let at = last; at >= 0; at--) if (cycles[at]?.reply === message) return at + 1;
  return undefined;
}
