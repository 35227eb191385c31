/**
 * What the page, the extension host and the worker say to each other. The worker holds the
 * transcript; the page asks for the rows on screen; the host owns the policy and relays the rest.
 */
import type { Comparison } from "./analysis/costs";
import type { ToolReport } from "./analysis/tool-report";
import type { Finding } from "./analysis/finding";
import type { Loss } from "./analysis/lost";
import type { Tuning } from "./analysis/tuning";
import type { Sighting } from "./analysis/visibility";
import type { Place } from "./base/error";
import type { PolicyEdit } from "./policy/edits";
import type { Settings } from "./policy/presets";
import type { Policy } from "./policy/schema";
import type { Chart, Column, Detail, Frame, FrameQuery, Position, RowId } from "./screen";
import type { Dialect, Summary } from "./transcript/transcript";

export type * from "./screen";

/** What the worker answers. The page reaches these through the host. */
export interface Queries {
  frame(query: FrameQuery): Frame;
  detail(row: RowId, position: Position): Detail;
  charts(columns: string[]): Chart[];
  search(text: string, columns: string[]): { column: string; sightings: Sighting[] }[];
  tools(column: string): ToolReport;
  /** A window small enough for the column to burst, if there is one. */
  squeeze(column: string): number | undefined;
}

export interface WorkerApi extends Queries {
  open(source: Source, summaries: StoredSummaries): Reading;
  /** Reads what has changed in the file, or takes its editor's new text. Undefined if nothing has. */
  update(text?: string): Reading | undefined;
  /** Counts tokens for a moment, and returns the share done. Rows can be shown in between. */
  count(): number;
  runTitles(): readonly string[];
  /** For each file, undefined if it is no transcript. */
  describe(files: string[]): (Description | undefined)[];
  /** Has a model write the column's summaries, and returns all that are worth keeping. */
  writeSummaries(
    column: string,
    summariser: { model: string; inputTokens: number },
  ): Promise<StoredSummaries>;
  /** The column's view as a request body: the text that the command `view` prints. */
  request(column: string, cycle: number, dialect: Dialect): string;
  /** With no file, `policyFile` is the name of the preset that the text started from. */
  preview(policyText: string, policyFile: string): Preview;
  previewLastValid(): Preview;
  /** Works on the findings for a moment. Undefined until they are done. */
  review(): Review | undefined;
  /** Starts or continues a search for better policies, for a moment. */
  tune(starts: boolean): { result?: Tuning; share: number };
  locate(messageIndex: number): Place;
  /** All the text of a row: as its detail has it, or as one column is sent it. */
  textOf(row: RowId, position: Position, sentTo?: string): string;
}

export interface Description {
  format?: string;
  /** The start of what was first typed. */
  opening?: string;
}

export interface Source {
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
}

/** By a hash of what each summarises. */
export type StoredSummaries = Record<string, Summary>;

export interface HostApi extends Queries {
  /** The page has loaded and wants to be shown the state. */
  ready(): void;
  reopen(): void;
  cancel(): void;
  pickRun(): void;
  /** The rows that are on screen come back with the new state, which saves a round trip. */
  editPolicy(edits: readonly PolicyEdit[], onScreen?: FrameQuery): void;
  savePolicy(): void;
  revertPolicy(): void;
  pickPolicy(): void;
  showPolicyFile(): void;
  askForCycle(): void;
  tune(): Tuning | undefined;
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
      onScreen?: { query: FrameQuery; frame: Frame };
    };

export interface Review {
  findings: Finding[];
  comparisons: Comparison[];
  losses: { column: string; losses: Loss[] }[];
}

export interface TranscriptInfo {
  format: string;
  messageCount: number;
  cycleCount: number;
  toolNames: string[];
  problemCount: number;
  /** The first few, each with its place. */
  problems: string[];
  skipped?: string;
  /** Where its file holds several. */
  run?: { number: number; count: number };
}

export interface PolicyStatus {
  name: string;
  isFile: boolean;
  /** There is no file, and the user has neither chosen nor changed anything. */
  isDefault: boolean;
  isDraft: boolean;
  /** Its file has unsaved changes in an editor. */
  isTypedIn: boolean;
  /** Why the policy is invalid. The preview is then the last good one. */
  error?: string;
}

export interface Preview {
  policy: Policy;
  /** The settings that all agents start from. */
  shared: Settings;
  columns: Column[];
  notices: string[];
}
