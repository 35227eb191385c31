/** Follows an agent's prompt from step to step: what changed first, and how long each prefix is. */
import { NEVER, type ChangeRule, type Entry, type Unit } from "../engine/lifetimes";
import type { Replay } from "../engine/replay";
import { tokensAt } from "../engine/view";
import type { CacheRules } from "../models/schema";
import { isBlank, isCall } from "../transcript/parts";
import { PrefixSums } from "./prefix-sums";

/** The position of the tools, the hidden overhead and the system prompt, ahead of all messages. */
export const PREAMBLE = -1;

export type EditCause = ChangeRule | "removal" | "summary" | "system" | "unrecorded";

/** The first place at which a prompt is not the previous prompt continued. */
export interface Edit {
  readonly position: number;
  readonly cause: EditCause;
  readonly entry?: Entry;
}

interface Event extends Edit {
  readonly tokens: number;
  readonly blocks: number;
}

export class Prompt {
  private readonly tokens: PrefixSums;
  private readonly blocks: PrefixSums;
  private readonly events: (Event[] | undefined)[];
  private nextToArrive = 0;
  private hasConversation = false;
  private preambleTokens = 0;

  constructor(
    private readonly replay: Replay,
    private readonly kind: CacheRules["kind"],
  ) {
    const { history, outcomes } = replay;
    this.tokens = new PrefixSums(history.sent.length);
    this.blocks = new PrefixSums(history.sent.length);
    this.events = outcomes.map(() => undefined);
    for (const entry of history.sent) this.noteEvents(entry);
    for (const unit of history.inserted) if (unit.order >= 0) this.noteSummary(unit);
  }

  /** The tokens up to the end of the message at this position. */
  tokensThrough(position: number): number {
    return Math.max(this.preambleTokens + this.tokens.through(position), 0);
  }

  /** The same in the positions by which a provider looks back from a breakpoint. */
  blocksThrough(position: number): number {
    return this.blocks.through(position);
  }

  /** Moves to the next step. `unrecordedTokens` is a change that the log does not show. */
  advance(step: number, unrecordedTokens: number): Edit | undefined {
    const { history, outcomes } = this.replay;
    const arrivedFrom = this.nextToArrive;
    let first: Edit | undefined;
    const note = (edit: Edit) => {
      if (edit.position < (first?.position ?? arrivedFrom)) first = edit;
    };

    for (
      let entry;
      (entry = history.sent[this.nextToArrive]) && entry.unit.from === step;
      this.nextToArrive++
    ) {
      const isSystem = entry.unit.role === "system";
      this.hasConversation ||= !isSystem;
      // Anthropic takes system text only ahead of the conversation.
      if (isSystem && (!this.hasConversation || this.kind === "blocks")) {
        this.preambleTokens += entry.wholeTokens;
        if (step > 0) note({ position: PREAMBLE, cause: "system", entry });
      } else {
        this.tokens.add(entry.position, entry.wholeTokens);
        this.blocks.add(entry.position, this.blocksOf(entry));
      }
    }
    for (const event of this.events[step] ?? []) {
      this.tokens.add(event.position, event.tokens);
      if (event.blocks) this.blocks.add(event.position, event.blocks);
      note(event);
    }

    // What is outside the history: tools, hidden overhead and an opening message.
    const outside =
      (outcomes[step]?.tokens ?? 0) -
      this.preambleTokens -
      this.tokens.through(this.nextToArrive - 1);
    // Something unrecorded that went was somewhere earlier, but what came is taken to be new text.
    // Where the cache needs no breakpoint the place matters less, and the best case is assumed.
    const isEarly = unrecordedTokens < 0 && this.kind !== "prefix";
    if (step === 0 || isEarly) this.preambleTokens += outside;
    else if (outside !== 0) this.tokens.add(this.nextToArrive - 1, outside);
    if (isEarly) note({ position: PREAMBLE, cause: "unrecorded" });
    return first;
  }

  private noteEvents(entry: Entry): void {
    const { position, unit, changes } = entry;
    const add = (step: number, cause: EditCause, tokens: number, blocks: number) =>
      (this.events[step] ??= []).push({ position, cause, entry, tokens, blocks });
    let blocksLost = 0;
    for (const { step, rule, savedTokens, part } of changes) {
      const blocks = Number(part.kind === "reasoning" && this.kind === "blocks");
      blocksLost += blocks;
      add(step, rule, -savedTokens, -blocks);
    }
    if (unit.until !== NEVER)
      add(unit.until, "removal", -tokensAt(entry, unit.until), blocksLost - this.blocksOf(entry));
  }

  /** A summary stands at the position of the first message that it replaced. */
  private noteSummary({ order, from, until, tokens }: Unit): void {
    const { position = 0 } = this.replay.history.units[order]?.entries[0] ?? {};
    (this.events[from] ??= []).push({ position, cause: "summary", tokens, blocks: 1 });
    if (until !== NEVER)
      (this.events[until] ??= []).push({ position, cause: "summary", tokens: -tokens, blocks: -1 });
  }

  /** A run of calls is one position, and so is a run of results. OpenAI counts only the ends of input. */
  private blocksOf(entry: Entry): number {
    const { role, parts } = entry.message;
    if (role === "tool") return Number(entry === entry.unit.entries.at(-1));
    if (this.kind !== "blocks") return Number(role === "user");
    let blocks = 0;
    let afterCall = false;
    for (const part of parts) {
      if (isBlank(part)) continue;
      if (!(afterCall && isCall(part))) blocks++;
      afterCall = isCall(part);
    }
    return blocks;
  }
}
