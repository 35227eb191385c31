/** What one log cost, in figures and names alone. It is plain JSON, and holds no message text. */
import type { Category } from "../../engine/steps";

/** The kinds of content, each with the band of the gauge whose colour it has. */
export const CONTENTS = {
  "Prompt and tools": "system",
  "Not in the log": "hidden",
  "Instructions and skills": "instructions",
  "Reminders and listings": "injected",
  Summaries: "summary",
  "Typed messages": "user",
  "Earlier replies": "assistant",
  "Tool results": "results",
  Output: "trimmed",
  "Searches and inner calls": "summary",
} as const satisfies Record<string, Category>;
export type ContentKind = keyof typeof CONTENTS;

/** The ways in which one day of one run is split. */
export const SHEET_SPLITS = ["model", "content", "tool", "mcpServer", "file", "cacheMiss"] as const;
export type SheetSplit = (typeof SHEET_SPLITS)[number];

/** The name of a day, project or model that the log does not give. */
export const UNKNOWN = "unknown";

export interface Totals {
  calls: number;
  /** Cached tokens included. */
  inputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  outputTokens: number;
  cost: number;
  /** Calls whose price or usage is not known. They add nothing to the cost. */
  unpricedCalls: number;
  /** Calls in logs that have no usage for single calls. */
  estimatedCalls: number;
}

export const noTotals = (): Totals => ({
  calls: 0,
  inputTokens: 0,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  outputTokens: 0,
  cost: 0,
  unpricedCalls: 0,
  estimatedCalls: 0,
});

export function addTotals(sum: Totals, more: Partial<Totals>): void {
  for (const key in sum) sum[key as keyof Totals] += more[key as keyof Totals] ?? 0;
}

export interface SplitLine {
  readonly name: string;
  tokens: number;
  cost: number;
}

/** A line, and the cycle at which most was added to it. */
export interface PlacedLine extends SplitLine {
  cycle: number;
}

export type Remedy =
  | "compaction"
  | "shell-limit"
  | "read-limit"
  | "mcp-limit"
  | "result-limit"
  | "cache-lifetime"
  | "sub-agent-cache-lifetime"
  | "unused-server"
  | "unused-skill"
  | "rereading"
  | "cache-aware";

/** What a remedy would have changed. */
export interface Effect {
  readonly remedy: Remedy;
  /** The value of its setting, or the server, skill or file that it concerns. */
  readonly subject: string;
  saving: number;
  /** How often it would have harmed the agent, in the remedy's own terms, and how often it could have. */
  harms: number;
  chances: number;
  cycle: number;
}

export function addEffect(sum: Effect, { saving, harms, chances }: Omit<Effect, "cycle">): void {
  sum.saving += saving;
  sum.harms += harms;
  sum.chances += chances;
}

/** One day of one run. */
export interface DaySheet {
  readonly day: string;
  /** The times of the day's first and last calls. They are 0 if the log has no times. */
  readonly times: [first: number, last: number];
  readonly total: Totals;
  /** The cycle of the day's dearest call. */
  readonly cycle: number;
  readonly by: Readonly<Record<SheetSplit, readonly PlacedLine[]>>;
  readonly effects: readonly Effect[];
  /** The MCP servers and skills that were called. */
  readonly used: readonly string[];
}

export interface RunLedger {
  /** The run's number from 1, in a file of several runs. */
  readonly number?: number;
  readonly format: string;
  readonly project: string;
  readonly sheets: readonly DaySheet[];
}

export interface Ledger {
  readonly file: string;
  readonly runs: readonly RunLedger[];
  /** A key for each call that it counts, by which another log's copy of that call is known. */
  readonly calls: readonly number[];
  /** Why some or all of the file was not read. */
  readonly fault?: string;
}

const twoDigits = (number: number) => String(number).padStart(2, "0");

/** The day in this machine's time zone, written as 2026-01-31. */
export function dayOf(time: number): string {
  const date = new Date(time);
  if (!time || Number.isNaN(date.getTime())) return UNKNOWN;
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}
