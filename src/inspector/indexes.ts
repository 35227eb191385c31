/** Look-ups into the transcript, each built when first needed. */
import { rememberWeakly } from "../base/remember";
import type { Session } from "../replay/session";
import type { Message } from "../transcript/transcript";
import type { Stage } from "./stage";

const tokensBefore = rememberWeakly((session: Session) => {
  let sum = 0;
  const sums = session.transcript.messages.map(
    (message) =>
      (sum += (message.rewindsTo === undefined && session.sizesOf(message)?.message(message)) || 0),
  );
  return [0, ...sums];
});

/** The size of the messages `from` up to but not including `to`. */
export function tokensBetween(
  { session, isCounted }: Stage,
  from: number,
  to: number,
): number | undefined {
  if (!isCounted) return undefined;
  const sums = tokensBefore(session);
  return (sums[to] ?? 0) - (sums[from] ?? 0);
}

const cyclesByReply = rememberWeakly(
  ({ transcript }: Session) =>
    new Map(transcript.cycles.map(({ reply, number }) => [reply, number])),
);

/** The cycle that a message is the reply of, if it is one. */
export function cycleOf(session: Session, message: Message): number | undefined {
  return cyclesByReply(session).get(message);
}
