/** When each result is due to be trimmed, judged by the calls and results that came after it. */
import { hashOf } from "../../base/hash";
import { rememberWeakly } from "../../base/remember";
import { excerpt, formatCount, plural } from "../../base/wording";
import type { TrimSettings } from "../../policy/presets";
import { namesIn } from "../../transcript/arguments";
import { isCall, textOf, type CallPart, type ResultPart } from "../../transcript/parts";
import { quotedLines } from "../../transcript/quotes";
import type { OpenEntry } from "../history";
import { changesAt, isInView } from "../view";

/** A call that names a file or record, and the clock until which that keeps it in use. */
interface Mention {
  readonly name: string;
  readonly reply: OpenEntry;
  readonly until: number;
}

/** A much smaller answer to the same call may only say that nothing has changed. */
const LEAST_REPLACING_SHARE = 0.5;

/** A result that may be trimmed. Its lists go on growing, so each answer is for a given step. */
export class Candidate {
  constructor(
    readonly entry: OpenEntry,
    private readonly afterCycles: number,
    /** The calls that name what its own call does. */
    private readonly mentions: readonly (readonly Mention[])[],
    /** The results that have the same text, and those of the same call. */
    private readonly copies: readonly (readonly OpenEntry[])[],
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
    const [name, message] = [excerpt(mention.name, 60), formatCount(mention.reply.index + 1)];
    return clock < mention.until
      ? `it is in use, since message ${message} names ${name}`
      : `${name} is no longer in use`;
  }

  /** The later call that keeps it in use the longest. */
  private mention(step: number): Mention | undefined {
    let longest;
    for (const mentions of this.mentions) {
      const last = mentions.findLast(({ reply }) => isInView(reply.unit, step));
      const isLater = last && last.reply.unit.order > this.entry.unit.order;
      if (isLater && last.until > (longest?.until ?? 0)) longest = last;
    }
    return longest;
  }

  /** A later result that makes it needless. */
  private successor(step: number): OpenEntry | undefined {
    const { entry } = this;
    for (const copies of this.copies) {
      const newest = copies.findLast(({ unit }) => isInView(unit, step));
      if (!newest || newest.unit === entry.unit) continue;
      if (changesAt(newest, step).some((change) => change.step < step || change.isPass)) continue;
      if (newest.wholeTokens >= entry.wholeTokens * LEAST_REPLACING_SHARE) return newest;
    }
    return undefined;
  }
}

/** Watches replies and results, and links each result to those that bear on it. */
export class Candidates {
  /** Edits are kept apart, so that the last mention in any list lasts the longest. */
  private readonly namings = new Map<string, Mention[]>();
  private readonly edits = new Map<string, Mention[]>();
  private readonly copies = new Map<number, OpenEntry[]>();

  constructor(private readonly trim: TrimSettings) {}

  noteReply(reply: OpenEntry): void {
    const { keepNamed, keepEdited } = this.trim;
    for (const call of reply.message.parts.filter(isCall)) {
      const until = reply.unit.clock + Math.max(keepNamed, isEdit(call) ? keepEdited : 0);
      for (const name of namesIn(call))
        listIn(isEdit(call) ? this.edits : this.namings, name).push({ name, reply, until });
    }
  }

  /** Returns nothing for a tool whose results are never trimmed. */
  noteResult(entry: OpenEntry, result: ResultPart): Candidate | undefined {
    const { tools, afterCycles } = this.trim;
    const own = result.tool && Object.hasOwn(tools, result.tool) ? tools[result.tool] : {};
    if (!own) return undefined;
    const names = result.call ? namesIn(result.call) : [];
    const copies = keysOf(result).map((key) => listIn(this.copies, key));
    for (const list of copies) list.push(entry);
    const mentions = names.flatMap((name) => [
      listIn(this.namings, name),
      listIn(this.edits, name),
    ]);
    return new Candidate(entry, own.afterCycles ?? afterCycles, mentions, copies);
  }
}

const isEdit = rememberWeakly((call: CallPart) => quotedLines(call).length > 0);

function listIn<Key, Item>(lists: Map<Key, Item[]>, key: Key): Item[] {
  let list = lists.get(key);
  if (!list) lists.set(key, (list = []));
  return list;
}

/** Results that share a key are copies. A call with no arguments may well ask for the next of something. */
const keysOf = rememberWeakly((result: ResultPart): number[] => {
  const { call, content, isError } = result;
  const isText = content.every(({ kind }) => kind === "text");
  return [
    ...(isText ? [hashOf(textOf(result))] : []),
    ...(call && /\w/.test(call.args) && !isError ? [hashOf(`${call.tool} ${call.args}`)] : []),
  ];
});
