/** Follows an agent's prompt from step to step: what changed first, and how long each prefix is. */
import { NEVER, type ChangeKind, type Entry, type Steps, type Unit } from "../engine/steps";
import { replacesPrompt } from "../engine/view";
import type { CacheRules } from "../models/schema";
import { PrefixSums } from "./prefix-sums";

/** The position of the tools, the hidden overhead and the system prompt, ahead of all messages. */
export const PREAMBLE = -1;

export type EditCause = "change" | "removal" | "summary" | "system" | "unrecorded";

/** The first place at which a prompt is not the previous prompt continued. */
export interface PromptEdit {
  readonly position: number;
  readonly cause: EditCause;
  readonly entry?: Entry;
  readonly kind?: ChangeKind;
}

/** The events of one step form a linked list, the first noted last. */
interface Event extends PromptEdit {
  readonly tokens: number;
  readonly blocks: number;
  readonly next: Event | undefined;
}

export class Prompt {
  private readonly sent: readonly Entry[];
  private readonly tokens: PrefixSums;
  private readonly blocks: PrefixSums;
  private readonly events: (Event | undefined)[];
  private readonly preamble = new Set<Entry>();
  private nextToArrive = 0;
  private hasConversation = false;
  private preambleTokens = 0;

  constructor(
    { history, outcomes }: Steps,
    private readonly kind: CacheRules["kind"],
  ) {
    this.sent = history.sent;
    this.tokens = new PrefixSums(history.sent.length);
    this.blocks = new PrefixSums(history.sent.length);
    this.events = new Array<Event | undefined>(outcomes.length).fill(undefined);
    for (const entry of history.sent) this.noteEvents(entry);
    for (const unit of history.inserted) {
      // A summary stands at the position of the first message that it replaced.
      if (unit.order >= 0)
        this.noteSummary(unit, history.units[unit.order]?.entries[0]?.position ?? 0);
    }
  }

  /** The tokens up to the end of the message at this position. */
  tokensThrough(position: number): number {
    if (position < PREAMBLE) return 0;
    return Math.max(this.preambleTokens + this.tokens.through(position), 0);
  }

  /** The length of a prefix in blocks, by which a provider looks back from a breakpoint. */
  blocksThrough(position: number): number {
    return this.blocks.through(position);
  }

  /** Moves to the next step, whose view is of this size. `unrecordedTokens` is a change that the log does not show. */
  advance(step: number, viewTokens: number, unrecordedTokens: number): PromptEdit | undefined {
    const lastSent = this.nextToArrive - 1;
    let first: PromptEdit | undefined;
    for (
      let entry;
      (entry = this.sent[this.nextToArrive]) && entry.unit.from === step;
      this.nextToArrive++
    ) {
      const isSystem = entry.unit.role === "system";
      this.hasConversation ||= !isSystem;
      const isPrompt = replacesPrompt(entry) || !(this.hasConversation || entry.message.injected);
      // Anthropic takes system text only ahead of the conversation.
      const isPreamble = isSystem && (isPrompt || this.kind === "blocks");
      if (isPreamble) this.preamble.add(entry);
      this.tokens.push(isPreamble ? 0 : entry.wholeTokens);
      this.blocks.push(isPreamble ? 0 : this.blocksOf(entry));
      if (isPreamble) this.preambleTokens += entry.wholeTokens;
      if (isPreamble && step > 0) first ??= { position: PREAMBLE, cause: "system", entry };
    }
    for (let event = this.events[step]; event; event = event.next) {
      if (event.entry && this.preamble.has(event.entry)) {
        this.preambleTokens += event.tokens;
        first = {
          position: PREAMBLE,
          cause: "system",
          entry: first?.cause === "system" ? first.entry : event.entry,
        };
        continue;
      }
      this.tokens.add(event.position, event.tokens);
      if (event.blocks) this.blocks.add(event.position, event.blocks);
      if (event.position <= (first?.position ?? lastSent)) first = event;
    }

    // What is outside the history: tools, hidden overhead and an opening message.
    const outside = viewTokens - this.preambleTokens - this.tokens.through(this.nextToArrive - 1);
    // Something unrecorded that went was somewhere earlier, but what came is taken to be new text.
    // Where the cache needs no breakpoint the place matters less, and the best case is assumed.
    const isEarly = unrecordedTokens < 0 && this.kind !== "prefix";
    if (step === 0 || isEarly) this.preambleTokens += outside;
    else if (outside !== 0) this.tokens.add(this.nextToArrive - 1, outside);
    return isEarly && first?.position !== PREAMBLE
      ? { position: PREAMBLE, cause: "unrecorded" }
      : first;
  }

  private note(
    step: number,
    position: number,
    cause: EditCause,
    tokens: number,
    blocks: number,
    entry?: Entry,
    kind?: ChangeKind,
  ): void {
    this.events[step] = { position, cause, entry, kind, tokens, blocks, next: this.events[step] };
  }

  private noteEvents(entry: Entry): void {
    const { position, unit, changes } = entry;
    let blocksLost = 0;
    for (const { step, part, kind, savedTokens } of changes) {
      const blocks = Number(part.kind === "reasoning" && this.kind === "blocks");
      blocksLost += blocks;
      this.note(step, position, "change", 0 - savedTokens, 0 - blocks, entry, kind);
    }
    if (unit.until !== NEVER)
      this.note(
        unit.until,
        position,
        "removal",
        0 - entry.tokens,
        blocksLost - this.blocksOf(entry),
        entry,
      );
  }

  private noteSummary({ from, until, tokens }: Unit, position: number): void {
    this.note(from, position, "summary", tokens, 1);
    if (until !== NEVER) this.note(until, position, "summary", -tokens, -1);
  }

  /** A run of calls is one position, and so is a run of results. OpenAI counts only the ends of input. */
  private blocksOf(entry: Entry): number {
    const { role, blockCount } = entry;
    if (role === "tool") return Number(entry === entry.unit.entries.at(-1));
    return this.kind === "blocks" ? blockCount : Number(role === "user");
  }
}
