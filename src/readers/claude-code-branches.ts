import type { JsonObject } from "../base/json";

/**
 * Finds rewinds. Parallel calls fork the `parentUuid` tree too, so a fork is a rewind only where
 * the user's side goes on from a point before a prompt that was already sent.
 */
export class Branches {
  /** For each record, how many messages there were at its point in the conversation. */
  private readonly points = new Map<unknown, number>();
  /** The indexes of the prompts on the current branch. */
  private readonly prompts: number[] = [];

  /** The index from which a new message in the user's role abandons the conversation, if it does. */
  rewindBy({ parentUuid }: JsonObject): number | undefined {
    const point = parentUuid === null ? 0 : this.points.get(parentUuid);
    if (point === undefined || (this.prompts.at(-1) ?? -1) < point) return undefined;
    while ((this.prompts.at(-1) ?? -1) >= point) this.prompts.pop();
    return point;
  }

  notePrompt(index: number): void {
    this.prompts.push(index);
  }

  /** A record that holds no message is at the same point as its parent. */
  note({ uuid, parentUuid, message, attachment }: JsonObject, messageCount: number): void {
    const inherited = (message ?? attachment) ? undefined : this.points.get(parentUuid);
    if (uuid) this.points.set(uuid, inherited ?? messageCount);
  }
}
