import type { JsonObject } from "../../base/json";
import type { Message } from "../../transcript/transcript";

/**
 * Finds rewinds. Parallel calls fork the `parentUuid` tree too, so a fork is a rewind only where
 * the user's side goes on from a point before a prompt that was already sent.
 */
export class Branches {
  /** The messages in the order of the log. A point in the conversation is a position in this list. */
  private readonly messages: Message[] = [];
  /** The point after each record. */
  private readonly points = new Map<unknown, number>();
  /** The points of the prompts on the current branch. */
  private readonly prompts: number[] = [];

  /** The index from which a new message in the user's role abandons the conversation, if it does. */
  rewindBy({ parentUuid }: JsonObject): number | undefined {
    const point = parentUuid === null ? 0 : this.points.get(parentUuid);
    if (point === undefined || (this.prompts.at(-1) ?? -1) < point) return undefined;
    while ((this.prompts.at(-1) ?? -1) >= point) this.prompts.pop();
    // What was logged after a prompt may have been sent before it.
    let first = Infinity;
    for (let at = point, message; (message = this.messages[at]); at++) {
      first = Math.min(first, message.index);
      if (message.role === "assistant") break;
    }
    return first;
  }

  /** A record that holds no message is at the same point as its parent. */
  note({ uuid, parentUuid, message, attachment }: JsonObject, added: readonly Message[]): void {
    for (const each of added) {
      if (each.typed && message) this.prompts.push(this.messages.length);
      this.messages.push(each);
    }
    const inherited = (message ?? attachment) ? undefined : this.points.get(parentUuid);
    if (uuid) this.points.set(uuid, inherited ?? this.messages.length);
  }
}
