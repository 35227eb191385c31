/** Look-ups into the transcript, each built when first needed. */
import { rememberWeakly } from "../base/remember";
import { lastIndexWhere } from "../base/search";
import type { Session } from "../replay/session";
import type { Message } from "../transcript/transcript";
import type { Stage } from "./stage";

const tokensBefore = rememberWeakly((session: Session) => {
  const { messages } = session.transcript;
  const sums = new Float64Array(messages.length + 1);
  let sum = 0;
  for (const message of messages)
    sums[message.index + 1] = sum +=
      (message.rewindsTo === undefined && session.sizesOf(message)?.message(message)) || 0;
  return sums;
});

/** The size of the first so many messages. */
export const tokensUpTo = ({ session, isCounted }: Stage, count: number) =>
  isCounted ? tokensBefore(session)[count] : undefined;

/** The size of the messages with these indexes. */
export function tokensOf(
  { session, isCounted }: Stage,
  indexes: Iterable<number>,
): number | undefined {
  if (!isCounted) return undefined;
  const sums = tokensBefore(session);
  let tokens = 0;
  for (const index of indexes) tokens += (sums[index + 1] ?? 0) - (sums[index] ?? 0);
  return tokens;
}

/** The cycle that a message is the reply of, if it is one. */
export function cycleOf({ transcript: { cycles } }: Session, message: Message): number | undefined {
  if (message.role !== "assistant") return undefined;
  const last = lastIndexWhere(cycles, ({ messagesBefore }) => messagesBefore <= message.index);
  for (let at = last; at >= 0; at--) if (cycles[at]?.reply === message) return at + 1;
  return undefined;
}
