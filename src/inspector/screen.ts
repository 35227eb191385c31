/** What the page draws: columns, their charts, and the rows on screen. */
import type { Costs } from "../replay/replay";
import type { Digest } from "../analysis/reports/digest";
import type { Fate } from "../analysis/fate";
import type { Cost } from "../base/cost";
import type { Category, Departure, Repair, TokensByCategory } from "../engine/steps";
import type { Window } from "../replay/window";
import type { Settings } from "../policy/presets";
import type { Accuracy } from "../tokens/sizes";
import type { Injected } from "../transcript/injected";

/** All that is known of a column from the engine's steps alone. */
export interface Column {
  name: string;
  kind: "agent" | "what-if" | "recorded";
  /** The agent whose history it reads. */
  agent: string;
  model?: string;
  window: Window;
  settings: Settings;
  /** Its views are those that were sent, so the log's usage is true of it. */
  showsRecord: boolean;
  accuracy: Accuracy;
  callCount: number;
  firstCycle: number;
  lastCycle: number;
  /** Where messages leave its view, or a batch of results is trimmed. */
  stopCycles: Int32Array;
  /** Another agent's call started its agent. */
  isSubAgent?: boolean;
}

/** What a column's whole run comes to. It takes the cache and other replays, so it follows the rows. */
export interface Account {
  name: string;
  costs: Costs;
  /** The simulated cost of the same agent as it happened, which a saving is measured against. */
  baseCost: Cost;
  tokensSent: number;
  baseTokensSent: number;
  /** Its provider promises no hits, and the log has no usage to take their rate from. */
  cacheIsBestCase: boolean;
  digest: Digest;
  fit: string;
  notice?: string;
}

/** A column with its figures at every call. They are many, so only columns on screen have them. */
export interface Chart extends Column, Account {
  series: Series;
}

export interface Books {
  accounts: Account[];
  charts: Chart[];
}

/** One value for each of the agent's calls. */
export interface Series {
  cycle: Int32Array;
  byCategory: Record<Category, Int32Array>;
  tokens: Int32Array;
  fullTokens: Int32Array;
  windowTokens: Int32Array;
  trimmedNow: Int32Array;
  removedNow: Int32Array;
  isExact: Int32Array;
  /** 0 where the log has no usage. */
  recordedTokens: Int32Array;
  recordedCacheReadTokens: Int32Array;
  unrecordedTokens: Int32Array;
  cacheReadTokens: Int32Array;
  /** An index into `missTemplates`, or -1 for a hit; and the number of the first changed message, or 0. */
  miss: Int32Array;
  missTemplates: string[];
  firstChanged: Int32Array;
  /** Dollars, or NaN where not known. */
  cost: Float64Array;
  fullCost: Float64Array;
  recordedCost: Float64Array;
}

/** A cycle, as seen in some columns. */
export interface Position {
  cycle: number;
  columns: string[];
}

export interface FrameQuery extends Position {
  /** The keys of the folds that are open, or "all" to fold nothing. */
  unfolded: string[] | "all";
  /** The first row wanted; or those that lead up to the call, or lie around its first change or a message. */
  firstRow: number | "now" | "change" | { message: number };
  rowsWanted: number;
  /** The text whose matches are marked. */
  search?: string;
}

export interface Frame extends Position {
  /** The agent that makes this call. */
  agent: string;
  pending: boolean;
  messagesSoFar: number;
  /** The size of the transcript so far. It is absent until the tokens have been counted. */
  soFar?: { tokens: number; accuracy: Accuracy };
  /** Each column has a gauge, which is null before its agent's first call. */
  gauges: (Gauge | null)[];
  rowCount: number;
  /** The first row after the call. */
  nowRow: number;
  /** The row of the message that was asked for, and the keys of the folds that were opened to show it. */
  sought?: { row: number; opened?: string[] };
  firstRow: number;
  rows: Row[];
}

/** An agent's latest view. */
export interface Gauge {
  step: number;
  cycle: number;
  tokens: number;
  byCategory: TokensByCategory;
  windowTokens: number;
  budgetTokens: number;
  trimmedNow: number;
  trimmedTokens: number;
  removedNow: number;
  removedTokens: number;
  /** How messages left in this cycle. */
  departure: Departure;
  summaryFailure?: string;
  overBudget: boolean;
  accuracy: Accuracy;
  requestTokens: number;
  shortfall?: string;
}

export type RowId =
  /** Agents differ in their tools. Without a column, these are the calling agent's, as recorded. */
  | { kind: "tools"; column?: string }
  | { kind: "hidden" }
  | { kind: "message"; index: number }
  | { kind: "summary"; column: string }
  | { kind: "repair"; repair: Exclude<Repair, "summary"> };

export interface Row {
  key: string;
  /** A fold has no id. */
  id?: RowId;
  /** For a fold, whether its rows are shown. */
  open?: boolean;
  /** The numbers of its messages and of the cycle that it is the reply of. */
  number: string;
  cycle?: number;
  /** How many sub-agents deep it stands. */
  depth?: number;
  /** It comes after the call. */
  isLater?: boolean;
  transcript: Cell;
  cells: Cell[];
}

export type Subject =
  | "hidden"
  | "tools"
  | "system"
  | "typed"
  | "injected"
  | Injected
  | "reply"
  | "call"
  | "result"
  | "compaction"
  | "rewrite"
  | "rewind";

/** A message in one line: who or what acts, on what, and anything more in a quieter voice. */
export interface Gist {
  label?: string;
  text: string;
  aside?: string;
  /** How many lines an edit added and removed. */
  edit?: { added: number; removed: number };
  failed?: boolean;
}

export interface Cell extends Gist {
  fate: Fate | "added" | "summary" | "reply";
  category?: Category;
  subject?: Subject;
  /** Who wrote it or whom it is for, where the transcript has several agents. */
  speaker?: string;
  tokens?: number;
  /** Its size before the policy changed it. */
  wasTokens?: number;
  /** The change happened in this very cycle. */
  changed?: boolean;
  /** How many of its messages hold the text searched for. */
  matches?: number;
}

export interface Detail {
  title: string;
  facts: string[];
  reasons: { column: string; fate: Cell["fate"]; text: string; differs: boolean }[];
  blocks: Block[];
  /** For a summary: what it replaced and does not mention, as text for a prompt. */
  forgotten?: string;
}

export interface Block {
  label?: string;
  text: string;
  /** Each line starts with its sign. */
  isDiff?: boolean;
  /** A `data:` URL. */
  image?: string;
  /** How many characters were too many to show here. */
  omitted?: number;
}

/** A row as an editor shows it. An edit has the text `before` it too. */
export interface RowDocument {
  name: string;
  text: string;
  before?: string;
}
