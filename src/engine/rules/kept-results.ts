/** When a result is due to be trimmed, judged by the calls and results that came after it. */
import { hashOf } from "../../base/hash";
import { rememberWeakly } from "../../base/remember";
import { excerpt, formatCount, plural } from "../../base/wording";
import type { TrimSettings } from "../../policy/presets";
import { namesIn } from "../../transcript/arguments";
import { isCall, textOf, type ResultPart } from "../../transcript/parts";
import { quotedLines } from "../../transcript/quotes";
import type { Utterance } from "../../transcript/transcript";
import type { OpenEntry } from "../history";
import { isInView } from "../view";

/** A message in a list of those that have something in common, the newest first. */
interface Link {
  readonly entry: OpenEntry;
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

type Keep = Pick<TrimSettings, "keepNamed" | "keepEdited">;

/** A much smaller answer to the same call may only say that nothing has changed. */
const LEAST_REPLACING_SHARE = 0.5;

/** Watches replies and results, and links each result to those that bear on it. */
export class KeptResults {
  readonly all: KeptResult[] = [];
  private readonly mentions = new Map<string, List<Mention>>();
  private readonly copies = new Map<number, List<Link>>();

  constructor(private readonly trim: TrimSettings) {}

  noteReply(entry: OpenEntry): void {
    const { keepNamed, keepEdited } = this.trim;
    for (const { name, isEdited } of subjectsOf(entry.message)) {
      const list = listIn(this.mentions, name);
      const until = entry.unit.clock + Math.max(keepNamed, isEdited ? keepEdited : 0);
      list.newest = { entry, name, until, earlier: list.newest };
    }
  }

  /** Returns nothing for a tool whose results are never trimmed. */
  noteResult(entry: OpenEntry, result: ResultPart): KeptResult | undefined {
    const { trim } = this;
    const { tool, names, hashes } = traitsOf(result);
    const own = Object.hasOwn(trim.tools, tool) ? trim.tools[tool] : trim;
    if (!own) return undefined;
    const copies = hashes.map((hash) => listIn(this.copies, hash));
    for (const list of copies) list.newest = { entry, earlier: list.newest };
    const mentions = names.map((name) => listIn(this.mentions, name));
    const afterCycles = own.afterCycles ?? trim.afterCycles;
    const kept = new KeptResult(entry, afterCycles, trim, mentions, copies);
    this.all.push(kept);
    return kept;
  }
}

/** A result that may be trimmed. Its lists go on growing, so each answer is for a given step. */
export class KeptResult {
  constructor(
    readonly entry: OpenEntry,
    private readonly afterCycles: number,
    private readonly keep: Keep,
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
    const mostKept = Math.max(this.keep.keepNamed, this.keep.keepEdited);
    let longest: Mention | undefined;
    for (const { newest } of this.mentions)
      for (let mention = newest; mention; mention = mention.earlier) {
        const { unit } = mention.entry;
        const until = longest?.until ?? 0;
        if (unit.order <= this.entry.unit.order || unit.clock + mostKept <= until) break;
        if (isInView(unit, step) && mention.until > until) longest = mention;
      }
    return longest;
  }

  /** The newest result that makes it needless, if that is whole. */
  private successor(step: number): OpenEntry | undefined {
    const { unit, wholeTokens } = this.entry;
    for (let { newest: copy } of this.copies) {
      while (copy && !isInView(copy.entry.unit, step)) copy = copy.earlier;
      if (!copy || copy.entry.unit.order <= unit.order) continue;
      const isEnough = copy.entry.wholeTokens >= wholeTokens * LEAST_REPLACING_SHARE;
      if (isEnough && isWholeBefore(step, copy.entry)) return copy.entry;
    }
    return undefined;
  }
}

function isWholeBefore(step: number, { changes: [first] }: OpenEntry): boolean {
  return !first || first.step > step || (first.step === step && !first.isPass);
}

function listIn<Key, Item extends Link>(lists: Map<Key, List<Item>>, key: Key): List<Item> {
  let list = lists.get(key);
  if (!list) lists.set(key, (list = { newest: undefined }));
  return list;
}

/** The files and records that a reply's calls name. */
const subjectsOf = rememberWeakly(({ parts }: Utterance) =>
  parts.filter(isCall).flatMap((call) => {
    const isEdited = quotedLines(call).length > 0;
    return namesIn(call).map((name) => ({ name, isEdited }));
  }),
);

/** Results that share a hash are copies. A call with no arguments may well ask for the next of something. */
const traitsOf = rememberWeakly((result: ResultPart) => {
  const { tool = "", call, content, isError } = result;
  const texts = [
    content.every(({ kind }) => kind === "text") && textOf(result),
    call && /\w/.test(call.args) && !isError && `${call.tool} ${call.args}`,
  ];
  return {
    tool,
    names: call ? namesIn(call) : [],
    hashes: texts.filter((text) => typeof text === "string").map(hashOf),
  };
});
