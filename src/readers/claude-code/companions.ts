import { readTime } from "../shared/fields";
import type { LogRecord } from "../format";

/** Records from sub-agents' own files, which wait for their place in the session by time. */
export class Companions {
  /** Files that grow side by side have been merged in another order than a fresh reading would give. */
  isOutOfOrder = false;
  /** The latest first. */
  private waiting: { record: LogRecord; time: number }[] = [];
  private readonly lastTimes = new Map<string, number>();
  private merged = { time: -1, file: "" };
  /** The time of the session's latest record, and what that was at its latest message. */
  private clock = 0;
  private lastMessageAt = 0;

  add(records: readonly LogRecord[]): void {
    const timed = records.map((record) => {
      const { file } = record.place;
      // Never decreasing, so that sorting keeps each file in its own order.
      const time = Math.max(this.lastTimes.get(file) ?? 0, readTime(record.value.timestamp) ?? 0);
      this.lastTimes.set(file, time);
      this.isOutOfOrder ||=
        time < this.lastMessageAt || (time <= this.merged.time && file !== this.merged.file);
      return { record, time };
    });
    this.waiting = [...this.waiting.reverse(), ...timed].sort((a, b) => a.time - b.time).reverse();
  }

  /** Takes those that belong before this record of the session. */
  takeBefore({ value }: LogRecord): LogRecord[] {
    this.clock = Math.max(this.clock, readTime(value.timestamp) ?? 0);
    if (value.message ?? value.attachment) {
      this.isOutOfOrder ||= this.clock <= this.merged.time;
      this.lastMessageAt = this.clock;
    }
    return this.take(this.clock);
  }

  take(before = Infinity): LogRecord[] {
    const taken = [];
    for (let next; (next = this.waiting.at(-1)) && next.time < before; this.waiting.pop()) {
      this.merged = { time: next.time, file: next.record.place.file };
      taken.push(next.record);
    }
    return taken;
  }
}
