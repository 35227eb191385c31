/** When a result is due to be trimmed, judged by the calls and results that came after it. */
import { arrayOf } from "../../base/array";
import { excerpt, formatCount, plural } from "../../base/wording";
import type { TrimSettings } from "../../policy/presets";
import type { Sizes } from "../../tokens/sizes";
import type { OpenHistory } from "../history";
import { NEVER, type Entry } from "../steps";
import type { OpenEntry } from "../units";
import { isInView } from "../view";
import type { Trimmer } from "./placeholder";
import { tagsOf, type Named, type ResultTags, type Tag, type Tags } from "./tags";

/** A message in a list of those that have a tag in common, the newest first. */
class TagLink<Note = undefined> {
  constructor(
    readonly entry: OpenEntry,
    readonly earlier: TagLink<Note> | undefined,
    readonly note: Note,
  ) {}
}

/** A call that names a file or record. */
type Mention = TagLink<Named>;

/** The head of each tag's list. The first message to have a tag bears on no earlier one, and is in none. */
interface Lists {
  /** The calls that name it. */
  readonly mentions: Map<Tag, Mention>;
  /** The results that have that text, or answer that call. */
  readonly copies: Map<Tag, TagLink>;
  /** For how many calls a mention keeps a result in use. `mostKept` is for a call that edits. */
  readonly keepNamed: number;
  readonly mostKept: number;
}

/** A much smaller answer to the same call may only say that nothing has changed. */
const LEAST_REPLACING_SHARE = 0.5;

/** Watches replies and results, and links each result to those that bear on it. */
export class KeptResults {
  /** The results that were still in the view and not trimmed at the last `takeStock`, oldest first. */
  readonly waiting = arrayOf<KeptResult>();
  private readonly lists: Lists;
  private readonly tags: Tags;
  private readonly afterCycles: number;
  private readonly byTool: ReadonlyMap<string, TrimSettings["tools"][string]>;
  /** The step and the count of links when stock was last taken. */
  private step = -1;
  private links: number;
  /** A plan has taken some, and may yet be dropped. */
  private hasGiven = false;

  constructor(
    trim: TrimSettings,
    private readonly trimmer: Trimmer,
    private readonly history: Readonly<OpenHistory>,
    sizes: Sizes,
  ) {
    this.tags = tagsOf(history, sizes);
    this.links = this.tags.links;
    this.afterCycles = trim.afterCycles;
    this.byTool = new Map(Object.entries(trim.tools));
    const mostKept = Math.max(trim.keepNamed, trim.keepEdited);
    this.lists = { mentions: new Map(), copies: new Map(), keepNamed: trim.keepNamed, mostKept };
  }

  track(entry: OpenEntry): void {
    if (entry.blueprint.callCount > 0) this.noteReply(entry);
    const kept = this.of(entry);
    if (kept) this.noteResult(kept);
  }

  /** Judges again those whose grounds may have changed, and forgets those that have been trimmed or have left. */
  takeStock(): void {
    const { waiting, trimmer, tags, links } = this;
    const { step, lastChangeStep } = this.history;
    if (this.hasGiven || lastChangeStep >= this.step) {
      let count = 0;
      for (const kept of waiting) {
        if ((kept.savedTokens = trimmer.savingOf(kept.entry)) <= 0) continue;
        kept.judge(step);
        waiting[count++] = kept;
      }
      while (waiting.length > count) waiting.pop();
    } else if (tags.links > links) {
      for (const kept of waiting) if (kept.isLinkedSince(links)) kept.judge(step);
    }
    this.step = step;
    this.links = tags.links;
    this.hasGiven = false;
  }

  /** Returns undefined unless the entry is a result that may be trimmed. */
  of(given: Entry): KeptResult | undefined {
    const entry = given as OpenEntry;
    const { afterCycles, byTool, lists } = this;
    const { trimmable, trimmableTokens } = entry.blueprint;
    // A result that its placeholder would not halve is not worth losing.
    if (trimmable === undefined || trimmableTokens < 2 * this.trimmer.roomTokens) return undefined;
    const tags = this.tags.ofResult(entry.blueprint);
    const own = byTool.size > 0 ? byTool.get(tags.tool) : undefined;
    if (own === false) return undefined;
    return new KeptResult(entry, own?.afterCycles ?? afterCycles, tags, lists);
  }

  /** Notes that the plan trims it. */
  give(kept: KeptResult): void {
    kept.savedTokens = 0;
    kept.due = NEVER;
    this.hasGiven = true;
  }

  private noteReply(entry: OpenEntry): void {
    const names = this.tags.ofReply(entry.blueprint);
    if (!this.tags.repeats.has(entry.index)) return;
    for (const named of names) this.link(this.lists.mentions, named.tag, entry, named);
  }

  private noteResult(kept: KeptResult): void {
    const { entry, tags } = kept;
    if (this.tags.repeats.has(entry.index))
      for (const tag of tags.repeated) this.link(this.lists.copies, tag, entry, undefined);
    kept.savedTokens = this.trimmer.savingOf(entry);
    // Nothing has come after it yet.
    if (entry.protections === 0) kept.due = kept.oldAt;
    if (kept.savedTokens > 0) this.waiting.push(kept);
  }

  private link<Note>(heads: Map<Tag, TagLink<Note>>, tag: Tag, entry: OpenEntry, note: Note): void {
    if (tag.first === entry.index) return;
    heads.set(tag, new TagLink(entry, heads.get(tag), note));
    tag.lastLink = ++this.tags.links;
  }
}

/** A result that may be trimmed. Its lists go on growing, so each answer is for a given step. */
export class KeptResult {
  /** What trimming it would save, and the clock from which it may go. `takeStock` updates both. */
  savedTokens = 0;
  due = NEVER;

  constructor(
    readonly entry: OpenEntry,
    private readonly afterCycles: number,
    readonly tags: ResultTags,
    private readonly lists: Lists,
  ) {}

  isLinkedSince(links: number): boolean {
    const isLinked = ({ lastLink }: Tag) => lastLink > links;
    return this.tags.named.some(isLinked) || this.tags.repeated.some(isLinked);
  }

  judge(step: number): void {
    this.due = this.entry.protections > 0 ? NEVER : this.dueAt(step);
  }

  /** The clock from which it is old enough. */
  get oldAt(): number {
    return this.entry.unit.clock + this.afterCycles;
  }

  /** The clock from which it is due, so far as is known at this step. */
  dueAt(step: number): number {
    const unusedAt = Math.max(this.oldAt, this.usedUntil(this.mention(step)));
    return Math.min(unusedAt, this.successor(step)?.unit.clock ?? unusedAt);
  }

  /** Why it is due, or not yet. */
  describe(step: number, clock: number): string {
    const [successor, mention] = [this.successor(step), this.mention(step)];
    if (successor) return `message ${formatCount(successor.index + 1)} repeats or replaces it`;
    const until = this.usedUntil(mention);
    if (!mention || until <= this.oldAt)
      return `it has ${clock < this.oldAt ? "not yet " : ""}been sent in ${plural(this.afterCycles, "call")}`;
    const [name, message] = [excerpt(mention.note.name, 60), formatCount(mention.entry.index + 1)];
    return clock < until
      ? `it is in use, since message ${message} names ${name}`
      : `${name} is no longer in use`;
  }

  /** The clock until which a mention keeps it in use. */
  private usedUntil(mention: Mention | undefined): number {
    if (!mention) return 0;
    const { keepNamed, mostKept } = this.lists;
    return mention.entry.unit.clock + (mention.note.isEdited ? mostKept : keepNamed);
  }

  /** The later call that keeps it in use the longest. */
  private mention(step: number): Mention | undefined {
    const { mentions, mostKept } = this.lists;
    const { order } = this.entry.unit;
    let longest: Mention | undefined;
    for (const tag of this.tags.named) {
      let mention = mentions.get(tag);
      for (; mention && mention.entry.unit.order > order; mention = mention.earlier) {
        const { unit } = mention.entry;
        const until = this.usedUntil(longest);
        if (unit.clock + mostKept <= until) break;
        if (isInView(unit, step) && this.usedUntil(mention) > until) longest = mention;
      }
    }
    return longest;
  }

  /** The newest result that makes it needless, if that is whole. */
  private successor(step: number): OpenEntry | undefined {
    const { order } = this.entry.unit;
    for (const tag of this.tags.repeated) {
      let copy = this.lists.copies.get(tag);
      while (copy && copy.entry.unit.order > order && !isInView(copy.entry.unit, step))
        copy = copy.earlier;
      if (!copy || copy.entry.unit.order <= order) continue;
      const isEnough = copy.entry.wholeTokens >= this.entry.wholeTokens * LEAST_REPLACING_SHARE;
      if (isEnough && isWholeBefore(step, copy.entry)) return copy.entry;
    }
    return undefined;
  }
}

function isWholeBefore(step: number, { changes: [first] }: OpenEntry): boolean {
  return !first || first.step > step || (first.step === step && !first.isPass);
}
