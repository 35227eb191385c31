/** When a result is due to be trimmed, judged by the calls and results that came after it. */
import { excerpt, formatCount, plural } from "../../base/wording";
import type { TrimSettings } from "../../policy/presets";
import type { Sizes } from "../../tokens/sizes";
import type { OpenEntry, OpenHistory } from "../history";
import { NEVER } from "../steps";
import { isInView } from "../view";
import type { Trimmer } from "./placeholder";
import { tagsIn, type ResultTags, type Tag, type Tags } from "./tags";

/** A message in a list of those that have a tag in common, the newest first. */
interface Link {
  readonly entry: OpenEntry;
  /** That of its unit. */
  readonly order: number;
  readonly earlier: this | undefined;
}

/** A call that names a file or record, and the clock until which that keeps it in use. */
interface Mention extends Link {
  readonly name: string;
  readonly until: number;
}

/** The head of each tag's list. The first message to have a tag bears on no earlier one, and is in none. */
interface Lists {
  /** The calls that name it. */
  readonly mentions: Map<Tag, Mention>;
  /** The results that have that text, or answer that call. */
  readonly copies: Map<Tag, Link>;
  /** The longest that any mention keeps a result. */
  readonly mostKept: number;
}

/** A much smaller answer to the same call may only say that nothing has changed. */
const LEAST_REPLACING_SHARE = 0.5;

/** Watches replies and results, and links each result to those that bear on it. */
export class KeptResults {
  readonly all: KeptResult[] = [];
  /** Those that are still in the view and not trimmed, oldest first, as of `takeStock`. */
  readonly waiting: KeptResult[] = [];
  private readonly lists: Lists;
  private readonly tags: Tags;
  private readonly byTool: ReadonlyMap<string, TrimSettings["tools"][string]>;
  /** The counts of links and of departures when stock was last taken. */
  private links: number;
  private departures = 0;

  constructor(
    private readonly trim: TrimSettings,
    private readonly trimmer: Trimmer,
    private readonly history: Readonly<OpenHistory>,
    sizes: Sizes,
  ) {
    this.tags = tagsIn(sizes);
    this.links = this.tags.links;
    this.byTool = new Map(Object.entries(trim.tools));
    const mostKept = Math.max(trim.keepNamed, trim.keepEdited);
    this.lists = { mentions: new Map(), copies: new Map(), mostKept };
  }

  track(entry: OpenEntry): void {
    const { callCount, trimmable, trimmableTokens } = entry.blueprint;
    if (callCount > 0) this.noteReply(entry);
    // A result that its placeholder would not halve is not worth losing.
    if (trimmable !== undefined && trimmableTokens >= 2 * this.trimmer.roomTokens)
      this.noteResult(entry);
  }

  /** Forgets those that have been trimmed or have left, and judges again those whose grounds have changed. */
  takeStock(): void {
    const { waiting, trimmer, tags, links } = this;
    const { step, departures } = this.history;
    const [hasLinks, hasDepartures] = [tags.links > links, departures > this.departures];
    let count = 0;
    for (const kept of waiting) {
      if ((kept.savedTokens = trimmer.savingOf(kept.entry)) <= 0) continue;
      if (hasDepartures || kept.mayLoseSuccessor || (hasLinks && kept.isLinkedSince(links)))
        kept.judge(step);
      waiting[count++] = kept;
    }
    while (waiting.length > count) waiting.pop();
    this.links = tags.links;
    this.departures = departures;
  }

  private noteReply(entry: OpenEntry): void {
    const { mentions, mostKept } = this.lists;
    const { order, clock } = entry.unit;
    for (const { tag, name, isEdited } of this.tags.ofReply(entry.blueprint)) {
      if (tag.first === entry.index) continue;
      const until = clock + (isEdited ? mostKept : this.trim.keepNamed);
      mentions.set(tag, { entry, order, name, until, earlier: mentions.get(tag) });
      tag.lastLink = ++this.tags.links;
    }
  }

  private noteResult(entry: OpenEntry): void {
    const { trim, byTool, lists } = this;
    const tags = this.tags.ofResult(entry.blueprint);
    const own = (byTool.size > 0 ? byTool.get(tags.tool) : undefined) ?? trim;
    if (!own) return;
    const { order } = entry.unit;
    for (const tag of tags.repeated) {
      if (tag.first >= entry.index) continue;
      lists.copies.set(tag, { entry, order, earlier: lists.copies.get(tag) });
      tag.lastLink = ++this.tags.links;
    }
    const kept = new KeptResult(entry, own.afterCycles ?? trim.afterCycles, tags, lists);
    this.all.push(kept);
    this.waiting.push(kept);
  }
}

/** A result that may be trimmed. Its lists go on growing, so each answer is for a given step. */
export class KeptResult {
  /** What trimming it would save, as of `takeStock`. */
  savedTokens = 0;
  /** What `judge` last found. */
  private judgedDue: number;
  private replacedBy: OpenEntry | undefined = undefined;

  constructor(
    readonly entry: OpenEntry,
    private readonly afterCycles: number,
    private readonly tags: ResultTags,
    private readonly lists: Lists,
  ) {
    this.judgedDue = this.oldAt;
  }

  /** The clock from which it may go, as of `takeStock`. */
  get due(): number {
    return this.savedTokens === 0 || this.entry.protections > 0 ? NEVER : this.judgedDue;
  }

  /** A result that has been changed no longer stands in for another. */
  get mayLoseSuccessor(): boolean {
    return this.replacedBy !== undefined && this.replacedBy.changes.length > 0;
  }

  isLinkedSince(links: number): boolean {
    const isLinked = ({ lastLink }: Tag) => lastLink > links;
    return this.tags.named.some(isLinked) || this.tags.repeated.some(isLinked);
  }

  judge(step: number): void {
    this.replacedBy = this.successor(step);
    this.judgedDue = this.dueAt(step, this.replacedBy);
  }

  /** The clock from which it is old enough. */
  get oldAt(): number {
    return this.entry.unit.clock + this.afterCycles;
  }

  /** The clock from which it is due, so far as is known at this step. */
  dueAt(step: number, successor = this.successor(step)): number {
    const unusedAt = Math.max(this.oldAt, this.mention(step)?.until ?? 0);
    return Math.min(unusedAt, successor?.unit.clock ?? unusedAt);
  }

  /** Why it is due, or not yet. */
  describe(step: number, clock: number): string {
    const [successor, mention] = [this.successor(step), this.mention(step)];
    if (successor) return `message ${formatCount(successor.index + 1)} repeats or replaces it`;
    if (!mention || mention.until <= this.oldAt)
      return `it has ${clock < this.oldAt ? "not yet " : ""}been sent in ${plural(this.afterCycles, "call")}`;
    const [name, message] = [excerpt(mention.name, 60), formatCount(mention.entry.index + 1)];
    return clock < mention.until
      ? `it is in use, since message ${message} names ${name}`
      : `${name} is no longer in use`;
  }

  /** The later call that keeps it in use the longest. */
  private mention(step: number): Mention | undefined {
    const { mentions, mostKept } = this.lists;
    const { order } = this.entry.unit;
    let longest: Mention | undefined;
    for (const tag of this.tags.named) {
      let mention = mentions.get(tag);
      for (; mention && mention.order > order; mention = mention.earlier) {
        const { unit } = mention.entry;
        const until = longest?.until ?? 0;
        if (unit.clock + mostKept <= until) break;
        if (isInView(unit, step) && mention.until > until) longest = mention;
      }
    }
    return longest;
  }

  /** The newest result that makes it needless, if that is whole. */
  private successor(step: number): OpenEntry | undefined {
    const { order } = this.entry.unit;
    for (const tag of this.tags.repeated) {
      let copy = this.lists.copies.get(tag);
      while (copy && copy.order > order && !isInView(copy.entry.unit, step)) copy = copy.earlier;
      if (!copy || copy.order <= order) continue;
      const isEnough = copy.entry.wholeTokens >= this.entry.wholeTokens * LEAST_REPLACING_SHARE;
      if (isEnough && isWholeBefore(step, copy.entry)) return copy.entry;
    }
    return undefined;
  }
}

function isWholeBefore(step: number, { changes: [first] }: OpenEntry): boolean {
  return !first || first.step > step || (first.step === step && !first.isPass);
}
