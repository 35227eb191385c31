/** When a result is due to be trimmed, judged by the calls and results that came after it. */
import { remember } from "../../base/remember";
import { excerpt, formatCount, plural } from "../../base/wording";
import type { TrimSettings } from "../../policy/presets";
import type { Sizes } from "../../tokens/sizes";
import type { OpenEntry } from "../history";
import { NEVER } from "../steps";
import { isInView } from "../view";
import { tagsIn, type Tags } from "./tags";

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

interface List<Item extends Link> {
  newest: Item | undefined;
}

const listsByTag = <Item extends Link>() =>
  remember<number, List<Item>>(() => ({ newest: undefined }));

/** A much smaller answer to the same call may only say that nothing has changed. */
const LEAST_REPLACING_SHARE = 0.5;

/** Watches replies and results, and links each result to those that bear on it. */
export class KeptResults {
  readonly all: KeptResult[] = [];
  private readonly mentionsOf = listsByTag<Mention>();
  private readonly copiesOf = listsByTag<Link>();
  private readonly tags: Tags;
  private readonly byTool: ReadonlyMap<string, TrimSettings["tools"][string]>;
  /** The longest that any mention keeps a result. */
  private readonly mostKept: number;

  constructor(
    private readonly trim: TrimSettings,
    sizes: Sizes,
  ) {
    this.tags = tagsIn(sizes);
    this.byTool = new Map(Object.entries(trim.tools));
    this.mostKept = Math.max(trim.keepNamed, trim.keepEdited);
  }

  noteReply(entry: OpenEntry): void {
    const { order, clock } = entry.unit;
    for (const { tag, name, isEdited } of this.tags.ofReply(entry.blueprint)) {
      const list = this.mentionsOf(tag);
      const until = clock + (isEdited ? this.mostKept : this.trim.keepNamed);
      list.newest = { entry, order, name, until, earlier: list.newest };
    }
  }

  /** Returns nothing for a tool whose results are never trimmed. */
  noteResult(entry: OpenEntry): KeptResult | undefined {
    const { trim, byTool, mostKept } = this;
    const { tool, named, repeated } = this.tags.ofResult(entry.blueprint);
    const own = (byTool.size > 0 ? byTool.get(tool) : undefined) ?? trim;
    if (!own) return undefined;
    const copies = repeated.map(this.copiesOf);
    for (const list of copies)
      list.newest = { entry, order: entry.unit.order, earlier: list.newest };
    const afterCycles = own.afterCycles ?? trim.afterCycles;
    const kept = new KeptResult(entry, afterCycles, mostKept, named.map(this.mentionsOf), copies);
    this.all.push(kept);
    return kept;
  }
}

/** A result that may be trimmed. Its lists go on growing, so each answer is for a given step. */
export class KeptResult {
  /** As the step being planned finds it: the clock from which it may go, and what that would save. */
  due = NEVER;
  savedTokens = 0;

  constructor(
    readonly entry: OpenEntry,
    private readonly afterCycles: number,
    private readonly mostKept: number,
    /** The calls that name what its own call does. */
    private readonly mentions: readonly List<Mention>[],
    /** The results that have the same text, and those of the same call. */
    private readonly copies: readonly List<Link>[],
  ) {}

  /** The clock from which it is old enough. */
  get oldAt(): number {
    return this.entry.unit.clock + this.afterCycles;
  }

  /** The clock from which it is due, so far as is known at this step. */
  dueAt(step: number): number {
    const unusedAt = Math.max(this.oldAt, this.mention(step)?.until ?? 0);
    return Math.min(unusedAt, this.successor(step)?.unit.clock ?? unusedAt);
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
    const { order } = this.entry.unit;
    let longest: Mention | undefined;
    for (const { newest } of this.mentions)
      for (let mention = newest; mention && mention.order > order; mention = mention.earlier) {
        const { unit } = mention.entry;
        const until = longest?.until ?? 0;
        if (unit.clock + this.mostKept <= until) break;
        if (isInView(unit, step) && mention.until > until) longest = mention;
      }
    return longest;
  }

  /** The newest result that makes it needless, if that is whole. */
  private successor(step: number): OpenEntry | undefined {
    const { order } = this.entry.unit;
    for (let { newest: copy } of this.copies) {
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
