import type { Settings } from "../policy/presets";
import { isManaged, keepsFirstTyped } from "../policy/strategies";
import type { ProtectRule } from "../policy/schema";
import { joinText, textOf } from "../transcript/parts";
import { resultOf, type Message } from "../transcript/transcript";
import type { OpenHistory } from "./history";
import { NEVER, type Entry } from "./steps";
import type { OpenEntry, OpenUnit } from "./units";

/** Messages that are protected for one reason, of which only the newest `limit` are. */
interface Group {
  readonly reason: string;
  readonly limit: number;
  readonly held: OpenEntry[];
  /** The entries that newer ones have taken over from. A rewind may give them their place back. */
  readonly released: OpenEntry[];
}

const createGroup = (reason: string, limit = Infinity): Group => ({
  reason,
  limit,
  held: [],
  released: [],
});

/** Decides which messages are never trimmed, capped or removed. */
export class Protection {
  private rules: readonly { rule: ProtectRule; group: Group }[] = [];
  private keepsFirstTyped = false;
  private firstTyped: OpenEntry | undefined;
  /** The copies of each standing instruction, by its text. */
  private readonly standing = new Map<string, Group>();
  private readonly summaries = createGroup("being the provider's summary of all before it", 1);
  /** The first reply of the turn that is open. */
  private opener: OpenEntry | undefined;

  constructor(private readonly history: OpenHistory) {}

  /** Takes up these settings, and judges the entries in the view afresh. */
  adopt(settings: Settings, entries: readonly OpenEntry[]): void {
    this.history.trail.keep(this).rules = (isManaged(settings) ? settings.protect : []).map(
      (rule) => ({
        rule,
        group: createGroup(`protect ${JSON.stringify(rule)}`, rule.latest),
      }),
    );
    this.keepsFirstTyped = keepsFirstTyped(settings);
    this.opener = undefined;
    for (const { held, released } of [this.summaries, ...this.standing.values()])
      this.history.trail.keep(held).length = this.history.trail.keep(released).length = 0;
    for (const entry of entries) {
      this.lift(entry);
      this.consider(entry);
    }
  }

  consider(entry: OpenEntry): void {
    const { source, role, blueprint } = entry;
    if (source === undefined || entry.repair) return;
    if (role === "system") this.protect(entry, "being a system message");
    else if (blueprint.category === "instructions") this.hold(entry, this.copiesOf(entry));
    if (blueprint.typed && !this.firstTyped) this.history.trail.keep(this).firstTyped = entry;
    if (entry === this.firstTyped && this.keepsFirstTyped)
      this.protect(entry, "being the first typed message");
    if (blueprint.isGiven) this.considerGiven(entry);
    for (const { rule, group } of this.rules)
      if (matches(rule, entry, source)) this.hold(entry, group);
  }

  /** What a provider needs of the caller's own items, whatever else goes. */
  private considerGiven(entry: OpenEntry): void {
    const { role, message, blueprint } = entry;
    if (blueprint.compacts) this.hold(entry, this.summaries);
    // Text beside a result does not end the turn.
    if (role === "user" && !message.items?.[0]?.parts.some(({ kind }) => kind === "result")) {
      if (this.opener?.protections && opensWithThinking(this.opener)) this.release(this.opener);
      this.history.trail.keep(this).opener = undefined;
    } else if (role === "assistant" && (!this.opener || this.opener.unit.until !== NEVER)) {
      this.history.trail.keep(this).opener = entry;
      if (opensWithThinking(entry)) this.protect(entry, "opening a turn that is not over");
    }
  }

  /** Protects again what the messages of an abandoned branch had taken over from. */
  abandon(branch: readonly OpenUnit[]): void {
    const { trail } = this.history;
    const entries = branch.flatMap(({ entries }) => entries);
    for (const entry of entries) this.lift(entry);
    if (this.firstTyped?.unit.isAbandoned) trail.keep(this).firstTyped = undefined;
    const standing = entries.filter(({ blueprint }) => blueprint.category === "instructions");
    for (const group of [
      ...this.rules.map(({ group }) => group),
      ...standing.map((entry) => this.copiesOf(entry)),
    ]) {
      const [held, released] = [trail.keep(group.held), trail.keep(group.released)];
      while (held.at(-1)?.unit.isAbandoned) held.pop();
      for (let entry; held.length < group.limit && (entry = released.pop());) {
        if (entry.unit.until !== NEVER) continue;
        held.unshift(entry);
        this.protect(entry, group.reason);
      }
    }
  }

  private copiesOf({ message }: Entry): Group {
    const text = joinText(message.parts);
    const group = this.standing.get(text) ?? createGroup("being standing instructions", 1);
    this.standing.set(text, group);
    return group;
  }

  private hold(entry: OpenEntry, { reason, limit, held, released }: Group): void {
    const { trail } = this.history;
    this.protect(entry, reason);
    const oldest = trail.keep(held).push(entry) > limit && held.shift();
    if (!oldest || oldest.unit.until !== NEVER) return;
    trail.keep(released).push(oldest);
    this.release(oldest);
  }

  private protect(entry: OpenEntry, reason: string): void {
    this.history.trail.keep(entry).protections++;
    entry.protectedBy ??= reason;
    entry.protectedUntil = NEVER;
    this.history.pin(entry.unit);
    this.history.lastChangeStep = this.history.step;
  }

  private release(entry: OpenEntry): void {
    if (--this.history.trail.keep(entry).protections === 0)
      entry.protectedUntil = this.history.step;
    this.history.unpin(entry.unit);
    this.history.lastChangeStep = this.history.step;
  }

  private lift(entry: OpenEntry): void {
    while (entry.protections > 0) this.release(entry);
  }
}

/** Anthropic refuses a turn that is still calling tools unless it starts with its thinking. */
const opensWithThinking = ({ blueprint, message: { dialect } }: OpenEntry) =>
  blueprint.hasReasoning && (dialect === "anthropic" || dialect === "ai-sdk");

/** A rule matches when all that it names holds. */
export function matches(
  { role, matching, tool, message: position }: ProtectRule,
  entry: Entry,
  message: Message,
): boolean {
  return (
    (position === undefined || position === message.index + 1) &&
    (tool === undefined || tool === resultOf(message)?.tool) &&
    (role === undefined || hasRole(message, role)) &&
    (matching === undefined ||
      entry.message.parts.some(
        (part) => part.kind !== "reasoning" && textOf(part).includes(matching),
      ))
  );
}

function hasRole(message: Message, role: Message["role"]): boolean {
  const result = resultOf(message);
  if (role === "user") return message.typed || result?.quotesPerson === true;
  return role === (result ? "tool" : message.role);
}
