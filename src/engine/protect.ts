import { isManaged, type Settings } from "../policy/presets";
import type { ProtectRule } from "../policy/schema";
import { isStanding } from "../transcript/injected";
import { joinText, textOf } from "../transcript/parts";
import { resultOf, type Message } from "../transcript/transcript";
import type { History } from "./history";
import { NEVER, type Entry } from "./lifetimes";

/** Decides which messages are never trimmed, capped or removed. */
export class Protection {
  private rules: { rule: ProtectRule; label: string; newest: Entry[] }[] = [];
  private keepsFirstTyped = false;
  private firstTyped: Entry | undefined;
  /** The newest copy of each standing instruction, by its text. */
  private readonly standing = new Map<string, Entry>();

  constructor(private readonly history: History) {}

  /** Takes up these rules, and judges the entries in the view afresh. */
  adopt({ protect, strategy }: Pick<Settings, "protect" | "strategy">): void {
    this.rules = (isManaged(strategy) ? protect : []).map((rule) => ({
      rule,
      label: `protect ${JSON.stringify(rule)}`,
      newest: [],
    }));
    this.keepsFirstTyped = strategy === "first-and-recent";
    if (this.firstTyped?.unit.isAbandoned) this.firstTyped = undefined;
    this.standing.clear();
    for (const entry of this.history.entriesInView()) {
      this.lift(entry);
      this.consider(entry);
    }
  }

  lift(entry: Entry): void {
    while (entry.protections > 0) this.release(entry);
  }

  consider(entry: Entry): void {
    const message = entry.source;
    if (!message || entry.repair) return;
    if (entry.arrival.role === "system") this.protect(entry, "being a system message");
    else if (isStanding(entry.message)) this.protectStanding(entry);
    if (entry.arrival.typed) this.firstTyped ??= entry;
    if (entry === this.firstTyped && this.keepsFirstTyped)
      this.protect(entry, "being the first typed message");
    for (const { rule, label, newest } of this.rules) {
      if (!matches(rule, entry, message)) continue;
      this.protect(entry, label);
      const superseded = rule.latest && newest.push(entry) > rule.latest && newest.shift();
      if (superseded) this.release(superseded);
    }
  }

  private protectStanding(entry: Entry): void {
    const text = joinText(entry.message.parts);
    const earlier = this.standing.get(text);
    this.standing.set(text, entry);
    this.protect(entry, "being standing instructions");
    if (earlier?.unit.until === NEVER) this.release(earlier);
  }

  private protect(entry: Entry, reason: string): void {
    entry.protections++;
    entry.protectedBy ??= reason;
    entry.protectedUntil = NEVER;
    this.history.pin(entry.unit);
  }

  private release(entry: Entry): void {
    if (--entry.protections === 0) entry.protectedUntil = this.history.step;
    this.history.unpin(entry.unit);
  }
}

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
