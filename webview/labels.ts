/** The page's words and icons for the engine's ideas. */
import { formatCount } from "../src/base/wording";
import type { Category, Departure } from "../src/engine/steps";
import type { Settings } from "../src/policy/presets";
import { isManaged } from "../src/policy/strategies";
import type { Strategy } from "../src/policy/schema";
import type { Cell, Subject } from "../src/inspector/protocol";
import type { Accuracy } from "../src/tokens/sizes";

export const CATEGORY_NAMES: Record<Category, string> = {
  hidden: "Hidden overhead",
  system: "System and tools",
  instructions: "Instructions and skills",
  injected: "Other injected text",
  summary: "Summary",
  user: "User",
  assistant: "Assistant",
  trimmed: "Trimmed results",
  results: "Tool results",
};

export const STRATEGY_NAMES: Record<Strategy, string> = {
  "first-and-recent": "First & Recent",
  recent: "Recent",
  summary: "Summary",
  full: "Full (nothing removed)",
  recorded: "As recorded",
};

const SPOKEN: readonly Subject[] = [
  "typed",
  "reply",
  "call",
  "result",
  "rewrite",
  "compaction",
  "rewind",
];

/** What the agent's program put in is background to the conversation. */
export const isQuiet = (subject: Subject | undefined) =>
  subject !== undefined && !SPOKEN.includes(subject);

/** A fate has an icon, so that none rests on colour alone. */
export const FATES: Record<Cell["fate"], { name: string; icon?: string }> = {
  kept: { name: "kept" },
  protected: { name: "protected", icon: "lock" },
  shaped: { name: "shaped by the rules for tools", icon: "list-filter" },
  capped: { name: "capped", icon: "screen-cut" },
  rewritten: { name: "rewritten by the run", icon: "replace" },
  replaced: { name: "replaced", icon: "replace" },
  trimmed: { name: "trimmed", icon: "filter" },
  reduced: { name: "reduced", icon: "diff-removed" },
  invalidated: { name: "reasoning invalidated", icon: "debug-disconnect" },
  "rolled-off": { name: "rolled off", icon: "history" },
  summarised: { name: "summarised", icon: "fold-up" },
  summary: { name: "summary", icon: "note" },
  compacted: { name: "compacted", icon: "fold" },
  rewound: { name: "rewound", icon: "discard" },
  later: { name: "not sent yet" },
  unseen: { name: "not sent" },
  added: { name: "added", icon: "diff-added" },
  reply: { name: "reply" },
};

/** The sign before a count, and what it means. */
export const ACCURACIES: Record<Accuracy, { sign: string; meaning: string }> = {
  exact: { sign: "", meaning: "exact: the provider reported it" },
  calibrated: { sign: "≈", meaning: "calibrated on the usage in the log" },
  estimated: { sign: "~", meaning: "estimated by counting offline" },
};

export const formatTokens = (tokens: number, accuracy: Accuracy) =>
  ACCURACIES[accuracy].sign + formatCount(tokens);

/** Completes "5 messages…". */
export const DEPARTURE_NAMES: Record<Departure, string> = {
  "rolled-off": "rolled off",
  summarised: "summarised",
  compacted: "replaced by the run's own summary",
  rewound: "rewound",
  replaced: "replaced",
};

export function describeSettings({ strategy, trim, clear }: Settings): string {
  if (!isManaged({ strategy })) return STRATEGY_NAMES[strategy];
  const batches = trim && trim.batch > 1 ? ` in batches of ${trim.batch}` : "";
  const timing = trim && trim.when === "it-pays" ? " when it pays" : batches;
  const trims = trim ? `trim after ${trim.afterCycles}${timing}` : "no trimming";
  return `${STRATEGY_NAMES[strategy]} · ${trims}${clear ? ` · clear all but ${clear.keep}` : ""}`;
}
