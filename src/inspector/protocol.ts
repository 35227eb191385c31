/**
 * What the page, the extension host and the worker say to each other. The worker holds the
 * transcript; the page asks for the rows on screen; the host owns the policy and relays the rest.
 */
import type { Comparison } from "../analysis/reports/comparison";
import type { ToolReport } from "../analysis/reports/tool-report";
import type { Finding } from "../analysis/findings/finding";
import type { Loss } from "../analysis/findings/lost";
import type { Tuning } from "../analysis/tuning/candidates";
import type { Occurrences, Sighting } from "../analysis/visibility";
import type { Place } from "../base/error";
import type { PolicyChange } from "../policy/changes";
import type { Settings } from "../policy/presets";
import type { Policy } from "../policy/schema";
import type { ContentsQueries } from "./contents-protocol";
import type {
  Books,
  Column,
  Detail,
  Frame,
  FrameQuery,
  Position,
  RowDocument,
  RowId,
} from "./screen";
import type { Dialect, Summary } from "../transcript/transcript";

export type * from "./screen";

/** What the worker answers. The page reaches these through the host. */
export interface Queries extends ContentsQueries {
  frame(query: FrameQuery): Frame;
  detail(row: RowId, position: Position): Detail;
  /** Every column's account, and the charts of these. Undefined if another preview came first. */
  books(charted: string[]): Promise<Books | undefined>;
  search(text: string, columns: string[]): Found;
  tools(column: string): ToolReport;
  /** A window small enough for the column to burst, if there is one. */
  squeeze(column: string): number | undefined;
}

export interface WorkerApi extends Queries {
  open(source: TranscriptSource, summaries: StoredSummaries): Reading;
  /** Reads what has changed in the file, or takes its editor's new text. Undefined if nothing has. */
  update(text?: string): Reading | undefined;
  /** Counts tokens for a moment, and returns the share done. Rows can be shown in between. */
  count(): number;
  runTitles(): readonly string[];
  pricesUrl(): string;
  storePrices(text: string, source: string): string;
  /** For each file, undefined if it is no transcript. */
  describe(files: string[]): (Description | undefined)[];
  /** Has a model write the column's summaries. Throws at the first that fails. */
  writeSummaries(column: string, summariser: { model: string; inputTokens: number }): Promise<void>;
  request(query: RequestQuery): RequestBody;
  /** With no file, `policyFile` is the name of the preset that the text started from. */
  preview(
    policyText: string,
    policyFile: string,
    onScreen?: FrameQuery,
  ): Preview & { faults: PolicyFault[] };
  previewLastValid(): Preview;
  /** Works on the findings for a moment. Undefined until they are done. */
  review(): Review | undefined;
  /** Starts or continues a search for better policies, for a moment. */
  tune(starts: boolean): { tried: number; share: number };
  locate(messageIndex: number): Place;
  /** All the text of a row: as its detail has it, or as one column is sent it. */
  textOf(row: RowId, position: Position, sentTo?: string): string;
  documentOf(row: RowId, position: Position): RowDocument;
}

export interface Found extends Occurrences {
  text: string;
  columns: { column: string; sightings: Sighting[] }[];
}

export interface RequestQuery {
  column: string;
  cycle: number;
  dialect: Dialect;
  /** Named in place of the column's own. */
  model?: string;
}

/** The text that the command `view` prints. There is none while it lacks a model of that provider. */
export type RequestBody = { text: string } | { text?: undefined; unfitModel: string | undefined };

export interface Description {
  format?: string;
  title?: string;
  /** The folder that the agent worked in. */
  project?: string;
}

export interface TranscriptSource {
  file: string;
  /** What an unsaved editor holds. `file` is then only its name. */
  text?: string;
  run: number;
}

/** The transcript as it last was when it could be read, and why it cannot be now. */
export interface Reading {
  transcript?: TranscriptInfo;
  fault?: string;
}

export interface WorkerHostApi extends SummaryHostApi {
  reading(share: number): void;
}

/** What the worker asks of the host while summaries are being written. */
export interface SummaryHostApi {
  /** The model's answer, or null once the user has cancelled. */
  complete(prompt: string): string | null;
  progress(cycle: number, share: number): void;
  keep(key: string, summary: Summary): void;
}

/** The key is a hash of what was summarised. */
export type StoredSummaries = Record<string, Summary>;

export interface HostApi extends Queries {
  /** The page has loaded and wants to be shown the state. */
  ready(): void;
  reopen(): void;
  cancel(): void;
  pickRun(): void;
  /** The rows that are on screen come back with the new state, which saves a round trip. */
  editPolicy(changes: readonly PolicyChange[], onScreen?: FrameQuery): void;
  savePolicy(): void;
  revertPolicy(): void;
  pickPolicy(): void;
  usePolicy(): void;
  showPolicyFile(place?: Place): void;
  askForCycle(): void;
  tune(): void;
  copy(text: string): void;
  copyRequest(column: string, cycle: number): void;
  writeSummaries(column: string): void;
  pickColumns(names: string[], shown: string[]): string[] | undefined;
  showSource(messageIndex: number): void;
  showText(row: RowId, position: Position): void;
  showDiff(row: RowId, column: string, cycle: number): void;
}

export const STEP_COMMANDS = [
  "first",
  "previous",
  "next",
  "last",
  "play",
  "previousBurst",
  "nextBurst",
] as const;
export type StepCommand = (typeof STEP_COMMANDS)[number];

export const COLUMN_COMMANDS = ["copyRequest", "writeSummaries"] as const;
export type ColumnCommand = (typeof COLUMN_COMMANDS)[number];

export interface PageApi {
  show(state: InspectorState): void;
  showReview(review: Review): void;
  step(command: StepCommand): void;
  goTo(cycle: number): void;
  /** Saves the policy, with what is still being typed in the panel. */
  save(): void;
  /** A palette command for the column that the page has in focus. */
  forFocusedColumn(command: ColumnCommand): void;
}

export type InspectorState =
  | { status: "reading"; share?: number }
  | { status: "counting"; transcript: TranscriptInfo; share: number }
  | { status: "cancelled" }
  | { status: "failed"; message: string }
  | {
      status: "ready";
      transcript: TranscriptInfo;
      /** Why the file can no longer be read. */
      fault?: string;
      policy: PolicyStatus;
      preview: Preview;
      isTuning: boolean;
    };

export interface Review {
  /** The one that it is about. */
  policy: Policy;
  findings: Finding[];
  comparisons: Comparison[];
  losses: { column: string; losses: Loss[] }[];
}

export interface TranscriptInfo {
  /** It stays the same as a run grows, and differs for another run. */
  identity: string;
  title?: string;
  format: string;
  /** The program that wrote it, and the last name of the folder that it worked in. */
  formatName?: string;
  project?: string;
  /** The one that its first agent last called. */
  model?: string;
  messageCount: number;
  cycleCount: number;
  toolNames: string[];
  problemCount: number;
  /** The first few, each with its place. */
  problems: string[];
  skipped?: string;
  loggedTotal?: string;
  unfinishedLine?: number;
  /** Where its file holds several. `passedOver` says why this is not the one that was asked for. */
  run?: { number: number; count: number; passedOver?: string };
}

export interface PolicyStatus {
  name: string;
  /** A preset has no file. */
  file?: string;
  /** There is no file, and the user has neither chosen nor changed anything. */
  isDefault: boolean;
  isDirty: boolean;
  /** If not, the preview is that of its text as it last could be read. */
  isReadable: boolean;
  faults: PolicyFault[];
}

/** A value with an error is left out of the preview. */
export interface PolicyFault {
  place: Place;
  reason: string;
  severity: "error" | "warning";
}

/** `previewed` counts among the points of the plot, and `cycleCount` is that of the run as searched. */
export type Tuned = { tuning: Tuning; previewed: number; cycleCount: number } | "outdated";

export interface Preview {
  policy: Policy;
  /** The settings that all agents start from. */
  shared: Settings;
  columns: Column[];
  tuned?: Tuned;
  onScreen?: { query: FrameQuery; frame: Frame };
}
