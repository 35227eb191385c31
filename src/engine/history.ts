import { arrayOf } from "../base/array";
import type { Blueprint } from "./admit";
import {
  NEVER,
  type Call,
  type Change,
  type Departure,
  type History,
  type Reason,
  type SummaryRequest,
  type Unit,
} from "./steps";
import { Trail } from "./trail";
import { emptyBands, OpenEntry, OpenUnit } from "./units";

/** One agent's history as the engine writes it, with running totals so that no step has to walk it all. */
export class OpenHistory implements History {
  readonly trail = new Trail();
  readonly units = arrayOf<OpenUnit>();
  readonly inserted: OpenUnit[] = [];
  readonly sent = arrayOf<OpenEntry>();
  readonly unsent = arrayOf<OpenEntry>();
  readonly repairs: OpenEntry[] = [];
  step = 0;
  retries = 0;
  /** How often the rules have run before a reply of a stored history, within a step. */
  passes = 0;

  /** What is in the view: the ends of the conversation, which is a linked list, and the system messages. */
  first: OpenUnit | undefined;
  last: OpenUnit | undefined;
  system: readonly OpenUnit[] = [];
  /** The opening message and the summary are not counted in the totals. */
  opening: OpenUnit | undefined;
  summary: OpenUnit | undefined;

  tokens = 0;
  /** The share of `tokens` that may not roll off. */
  pinnedTokens = 0;
  readonly bands = emptyBands();
  trimmedResults = 0;
  /** What trimming and capping save in the view. */
  private savedTokens = 0;
  removedMessages = 0;
  /** The last step in which an entry was changed, protected or released, or a unit removed. */
  lastChangeStep = -1;

  /** The last unit on the current branch, and the last of the conversation. */
  tip: OpenUnit | undefined;
  newest: OpenUnit | undefined;
  /** The unit that a caller began the conversation with, and the last before a message that was kept from the agent. */
  givenFirst: OpenUnit | undefined;
  beforeWithheld: OpenUnit | undefined;
  newestTrimmed: OpenEntry | undefined;
  private question: OpenUnit | undefined;
  /** The order after which the view differs from the prompts that the recorded reasoning came from. */
  editedAt = NEVER;
  /** While the summary tells of an abandoned branch, the next one starts from this instead. */
  summaryWithoutBranch: Omit<SummaryRequest, "maxTokens"> | undefined;

  /** Ages are counted by it. It stands still at a retry, since the agent has not answered what it was sent. */
  get clock(): number {
    return this.step + this.passes - this.retries;
  }

  /** What the run dropped unrecorded is taken to be what the policy cuts, so that nothing is saved twice. */
  hiddenAt({ hiddenTokens, droppedTokens = 0 }: Call): number {
    return hiddenTokens + Math.min(droppedTokens, Math.max(this.savedTokens, 0));
  }

  /** Opens the trail. Units and entries are kept as they change. */
  mark(): void {
    const { trail, bands, units, inserted, sent, unsent, repairs } = this;
    trail.open();
    for (const object of [this, unsent, ...Object.values(bands)]) trail.keep(object);
    for (const list of [units, inserted, sent, repairs]) trail.keepLength(list);
  }

  conversation(): OpenUnit[] {
    const units = [];
    for (let unit = this.first; unit; unit = unit.after) units.push(unit);
    return units;
  }

  unitsInView(): OpenUnit[] {
    const others = [...this.system, this.opening, this.summary].filter(
      (unit) => unit !== undefined,
    );
    return others.concat(this.conversation());
  }

  /** Adds a message as a unit of its own. */
  append(blueprint: Blueprint): OpenEntry {
    const { role, typed } = blueprint;
    const question = role === "system" || typed ? undefined : this.question;
    const unit = (this.tip = this.createUnit(role, this.units.length, question));
    this.units.push(unit);
    if (question) this.trail.keep(question).followers++;
    this.pin(unit); // until it has been sent
    if (role === "system") {
      this.system = [...this.system, unit];
    } else {
      if (!this.last && blueprint.isGiven) this.givenFirst = unit;
      this.link(this.last, unit);
      this.link(unit, undefined);
      this.newest = this.handOver(this.newest, unit);
      if (typed) this.question = this.handOver(this.question, unit);
    }
    return this.join(unit, blueprint);
  }

  /** Adds a message to a unit that has not been sent yet. */
  join(unit: OpenUnit, blueprint: Blueprint): OpenEntry {
    const entry = new OpenEntry(blueprint, unit, this.bands[blueprint.category]);
    unit.entries = this.appended(unit.entries, entry);
    this.unsent.push(entry);
    if (entry.repair) this.repairs.push(entry);
    this.grow(entry, entry.tokens);
    return entry;
  }

  /** A pinned unit stays, and so does its question: an answer never outlives that. */
  pin(unit: OpenUnit): void {
    if (this.trail.keep(unit).pins++ > 0) return;
    this.pinnedTokens += unit.tokens;
    unit.pinnedUntil = NEVER;
    if (unit.question) this.pin(unit.question);
  }

  unpin(unit: OpenUnit): void {
    if (--this.trail.keep(unit).pins > 0) return;
    this.pinnedTokens -= unit.tokens;
    unit.pinnedUntil = this.step;
    if (unit.question) this.unpin(unit.question);
  }

  change(change: Change): void {
    const entry = this.trail.keep(change.entry as OpenEntry);
    this.lastChangeStep = this.step;
    entry.changes = this.appended(entry.changes, change);
    this.grow(entry, -entry.tokens);
    entry.tokens -= change.savedTokens;
    this.savedTokens += savedByCutting(change);
    if (change.kind.fate === "trimmed") {
      entry.band = this.bands.trimmed;
      this.trimmedResults++;
      if (entry.position > (this.newestTrimmed?.position ?? -1)) this.newestTrimmed = entry;
    }
    this.grow(entry, entry.tokens);
  }

  remove(unit: OpenUnit, removal: Reason<Departure>): void {
    this.trail.keep(unit).removal = removal;
    unit.until = this.step;
    this.lastChangeStep = this.step;
    if (unit.role === "system") this.system = this.system.filter((other) => other !== unit);
    else this.link(unit.before, unit.after);
    if (unit.question) this.trail.keep(unit.question).followers--;
    const isCounted = removal.fate !== "rewound" && removal.fate !== "replaced";
    for (const entry of unit.entries) {
      this.grow(entry, -entry.tokens);
      for (const change of entry.changes) this.savedTokens -= savedByCutting(change);
      if (entry.category === "trimmed") this.trimmedResults--;
      if (entry === this.newestTrimmed) this.newestTrimmed = undefined;
      if (isCounted && !entry.repair) this.removedMessages++;
    }
  }

  /** After a rewind, the last unit left is the newest again, and its turn the current one. */
  resume(): void {
    const { last } = this;
    const question = last?.question ?? (last?.entries[0]?.blueprint.typed ? last : undefined);
    this.newest = this.handOver(this.newest, last);
    this.question = this.handOver(this.question, question);
  }

  /** Sets the message that leads the view from this step on, or that none does. */
  open(opening: Blueprint | undefined): void {
    if (!opening || !this.opening) this.opening = this.insert(this.opening, opening, -1);
  }

  /** Sets the summary, which stands at `order`: the place of the first unit that it replaced. */
  summarise(summary: Blueprint | undefined, order: number): void {
    this.summary = this.insert(this.summary, summary, order);
    this.summaryWithoutBranch = undefined;
  }

  /** A live agent that joins a long thread cannot be sent it all, so what is new may roll off too. Returns whether any was pinned. */
  releaseBacklog(): boolean {
    const backlog = this.unsent.filter(
      (entry) => entry.source?.items && entry === entry.unit.entries[0] && entry.unit.isAwaited,
    );
    for (const { unit } of backlog) {
      this.unpin(unit);
      unit.isAwaited = false;
    }
    return backlog.length > 0;
  }

  /** Notes that the view has been sent, and moves on to the next step, or to the next pass of this one. */
  advance(isPass: boolean): void {
    if (isPass) this.passes++;
    else this.step++;
    for (const entry of this.unsent) {
      const { unit } = entry;
      if (entry !== unit.entries[0]) continue;
      if (unit.isAwaited) this.unpin(unit);
      for (const member of unit.entries) member.position = this.sent.push(member) - 1;
    }
    empty(this.unsent);
  }

  private insert(current: OpenUnit | undefined, next: Blueprint | undefined, order: number) {
    if (current) this.trail.keep(current).until = this.step;
    if (!next) return undefined;
    const unit = this.createUnit("user", order);
    unit.entries = arrayOf(new OpenEntry(next, unit, this.bands[next.category]));
    unit.tokens = next.wholeTokens;
    this.repairs.push(...unit.entries);
    this.inserted.push(unit);
    return unit;
  }

  private link(before: OpenUnit | undefined, after: OpenUnit | undefined): void {
    if (before) this.trail.keep(before).after = after;
    else this.first = after;
    if (after) this.trail.keep(after).before = before;
    else this.last = before;
  }

  private handOver(from: OpenUnit | undefined, to: OpenUnit | undefined): OpenUnit | undefined {
    if (to) this.pin(to);
    if (from) this.unpin(from);
    return to;
  }

  private grow({ unit, band }: OpenEntry, tokens: number): void {
    this.tokens += tokens;
    band.tokens += tokens;
    this.trail.keep(unit).tokens += tokens;
    if (unit.pins > 0) this.pinnedTokens += tokens;
  }

  /** Short lists are copied, since `push` leaves room for sixteen more, which would be most of a run's memory. */
  private appended<Item>(items: readonly Item[], item: Item): readonly Item[] {
    if (items.length < 2)
      return items.length === 0 ? arrayOf(item) : arrayOf(items[0] as Item, item);
    this.trail.keep(items as Item[]).push(item);
    return items;
  }

  private createUnit(role: Unit["role"], order: number, question?: OpenUnit): OpenUnit {
    return new OpenUnit(role, order, this.step, this.clock, this.tip, question);
  }
}

const savedByCutting = ({ kind: { fate }, savedTokens }: Change) =>
  fate === "trimmed" || fate === "capped" ? savedTokens : 0;

/** Emptied in this way, a list keeps its room for the next step. */
export function empty(list: object[]): void {
  while (list.pop());
}
