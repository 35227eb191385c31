import type { Arrival } from "./arrival";
import {
  appended,
  createEntry,
  createUnit,
  NEVER,
  type Change,
  type Departure,
  type Entry,
  type TokensByCategory,
  type Unit,
} from "./lifetimes";

/** One agent's units, with running totals so that no step has to walk them all. */
export class History {
  /** Every unit there has been, in the order they are sent. */
  readonly units: Unit[] = [];
  /** Those still in the view: the ends of the conversation, which is a linked list, and the system messages. */
  first: Unit | undefined;
  private last: Unit | undefined;
  readonly system: Unit[] = [];
  /** Every opening message and summary there has been, and the current ones. They are outside the totals. */
  readonly inserted: Unit[] = [];
  opening: Unit | undefined;
  summary: Unit | undefined;
  /** The entries that some view has held, by position, and those that none has yet. */
  readonly sent: Entry[] = [];
  unsent: Entry[] = [];
  /** Every message that the engine has added, those inserted included. */
  readonly repairs: Entry[] = [];

  /** The step being prepared. */
  step = 0;
  tokens = 0;
  /** The share of `tokens` that may not roll off. */
  pinnedTokens = 0;
  readonly byCategory: TokensByCategory = {
    hidden: 0,
    system: 0,
    instructions: 0,
    injected: 0,
    summary: 0,
    user: 0,
    assistant: 0,
    trimmed: 0,
    results: 0,
  };
  trimmedResults = 0;
  removedMessages = 0;

  newest: Unit | undefined;
  newestPlaceholder: Entry | undefined;
  private question: Unit | undefined;

  /** The conversation as it stands in the view. */
  get live(): Unit[] {
    const units = [];
    for (let unit = this.first; unit; unit = unit.after) units.push(unit);
    return units;
  }

  /** Adds a message as a unit of its own. */
  append(arrival: Arrival): Entry {
    const { role, typed: startsTurn } = arrival;
    const question = role === "system" || startsTurn ? undefined : this.question;
    const unit = createUnit(role, this.units.length, this.step, question);
    this.units.push(unit);
    if (question) question.followers++;
    this.pin(unit); // until it has been sent
    if (role === "system") {
      this.system.push(unit);
    } else {
      this.link(this.last, unit);
      this.link(unit, undefined);
      this.newest = this.handOver(this.newest, unit);
      if (startsTurn) this.question = this.handOver(this.question, unit);
    }
    return this.join(unit, arrival);
  }

  /** Adds a message to a unit that has not been sent yet. */
  join(unit: Unit, arrival: Arrival): Entry {
    const entry = createEntry(arrival, unit);
    unit.entries = appended(unit.entries, entry);
    this.unsent.push(entry);
    if (entry.repair) this.repairs.push(entry);
    this.grow(entry, entry.tokens);
    return entry;
  }

  /** A pinned unit stays, and so does its question: an answer never outlives that. */
  pin(unit: Unit): void {
    if (unit.pins++ > 0) return;
    this.pinnedTokens += unit.tokens;
    unit.pinnedUntil = NEVER;
    if (unit.question) this.pin(unit.question);
  }

  unpin(unit: Unit): void {
    if (--unit.pins > 0) return;
    this.pinnedTokens -= unit.tokens;
    unit.pinnedUntil = this.step;
    if (unit.question) this.unpin(unit.question);
  }

  change(change: Change): void {
    const { entry } = change;
    entry.changes = appended(entry.changes, change);
    this.grow(entry, -entry.tokens);
    entry.tokens -= change.savedTokens;
    if (change.rule === "trim") {
      entry.category = "trimmed";
      this.trimmedResults++;
      if (entry.position > (this.newestPlaceholder?.position ?? -1)) this.newestPlaceholder = entry;
    }
    this.grow(entry, entry.tokens);
  }

  remove(unit: Unit, departure: Departure): void {
    unit.departure = departure;
    unit.until = this.step;
    if (unit.role !== "system") this.link(unit.before, unit.after);
    if (unit.question) unit.question.followers--;
    for (const entry of unit.entries) {
      this.grow(entry, -entry.tokens);
      if (entry.category === "trimmed") this.trimmedResults--;
      if (entry === this.newestPlaceholder) this.newestPlaceholder = undefined;
      if (!entry.repair && departure !== "rewound" && departure !== "replaced")
        this.removedMessages++;
    }
  }

  /** After a rewind, the last unit left is the newest again, and its turn the current one. */
  resume(): void {
    const { last } = this;
    const question = last?.question ?? (last?.entries[0]?.arrival.typed ? last : undefined);
    this.newest = this.handOver(this.newest, last);
    this.question = this.handOver(this.question, question);
  }

  entriesInView(): Entry[] {
    return [...this.system, ...this.live]
      .filter(({ until }) => until === NEVER)
      .sort((a, b) => a.order - b.order)
      .flatMap(({ entries }) => entries);
  }

  /** Sets the message that leads the view from this step on, or that none does. */
  open(opening: Arrival | undefined): void {
    if (opening && this.opening) return;
    this.opening = this.replace(this.opening, opening, -1);
  }

  /** Sets the summary, which stands at `order`: the place of the first unit folded. */
  summarise(summary: Arrival | undefined, order: number): void {
    this.summary = this.replace(this.summary, summary, order);
  }

  /** Notes that the view has been sent, and moves on to the next step. */
  advance(): void {
    this.step++;
    for (const entry of this.unsent) {
      const { unit } = entry;
      if (entry !== unit.entries[0]) continue;
      this.unpin(unit);
      for (const member of unit.entries) member.position = this.sent.push(member) - 1;
    }
    this.unsent = [];
  }

  private replace(
    current: Unit | undefined,
    next: Arrival | undefined,
    order: number,
  ): Unit | undefined {
    if (current) current.until = this.step;
    if (!next) return undefined;
    const unit = createUnit("user", order, this.step);
    unit.entries = [createEntry(next, unit)];
    unit.tokens = next.tokens;
    this.repairs.push(...unit.entries);
    this.inserted.push(unit);
    return unit;
  }

  private link(before: Unit | undefined, after: Unit | undefined): void {
    if (before) before.after = after;
    else this.first = after;
    if (after) after.before = before;
    else this.last = before;
  }

  private handOver(from: Unit | undefined, to: Unit | undefined): Unit | undefined {
    if (to) this.pin(to);
    if (from) this.unpin(from);
    return to;
  }

  private grow({ unit, category }: Entry, tokens: number): void {
    this.tokens += tokens;
    this.byCategory[category] += tokens;
    unit.tokens += tokens;
    if (unit.pins > 0) this.pinnedTokens += tokens;
  }
}
