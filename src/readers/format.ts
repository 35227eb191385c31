import type { Place } from "../base/error";
import type { JsonObject } from "../base/json";
import type { TranscriptBuilder } from "../transcript/builder";

/** A kind of transcript, recognised by content. It may come in any of these forms. */
export interface LogFormat {
  readonly id: string;
  readonly title: string;
  /** One JSON value, which holds one run or may hold several. */
  readonly document?: { recognises(value: unknown): boolean } & (
    | { read(value: unknown, builder: TranscriptBuilder, place: Place, beside?: Beside): void }
    | { runs(value: unknown, place: Place): ReadRun[] }
  );
  /** JSON Lines that append to a run, or amend what they appended. */
  readonly lines?: {
    recognises(record: JsonObject): boolean;
    start(builder: TranscriptBuilder, opening: readonly LogRecord[]): RecordReader;
    /** The folder, relative to the log's own, whose JSONL files, at any depth, belong to the same run. */
    companionFolder?(logStem: string): string;
    /** The log whose history this one takes over, by its first record. */
    parentOf?(this: void, header: JsonObject): Parent | undefined;
  };
  /** JSON Lines that rewrite or precede earlier ones, so that runs are built only when asked for. */
  readonly changes?: {
    recognises(record: JsonObject): boolean;
    start(): ChangeLog;
  };
}

/** The document of this name in the same folder, if there is one. A log can name no other file. */
export type Beside = (name: string) => { value: unknown; place: Place } | undefined;

export interface Parent {
  readonly nameEnding: string;
  /** Matches the names of the folders in which the agent keeps its logs. */
  readonly rootFolder: RegExp;
  readonly isInherited: (record: JsonObject, position: number) => boolean;
}

export type ReadRun = (builder: TranscriptBuilder) => void;

export interface LogRecord {
  readonly value: JsonObject;
  readonly place: Place;
}

export interface RecordReader {
  read(record: LogRecord): void;
  /** Receives what the log takes over from its parent, before anything else. */
  inherit?(records: readonly LogRecord[]): void;
  /** Receives what each companion file has gained, before what the log itself has. */
  addCompanion?(records: readonly LogRecord[]): void;
  /** Called on catching up with the file, after which more may come. */
  catchUp?(): void;
  /** What came later belonged earlier, so the log must be read again from its start. */
  readonly isOutOfOrder?: boolean;
}

export interface ChangeLog {
  read(record: LogRecord): void;
  /** The runs as they now stand. More records may follow, so reading a run changes nothing here. */
  runs(): ReadRun[];
}

/** A change log that just stores its records, for formats in which any record may affect the others. */
export function gathered(runsOf: (records: readonly LogRecord[]) => ReadRun[]): ChangeLog {
  const records: LogRecord[] = [];
  return { read: (record) => void records.push(record), runs: () => runsOf(records) };
}

/** JSON Lines that have one message to a line. */
export const messageLines = (
  recognises: (record: JsonObject) => boolean,
  read: (message: unknown, builder: TranscriptBuilder, place: Place) => void,
): LogFormat["lines"] => ({
  recognises,
  start: (builder) => ({ read: ({ value, place }) => read(value, builder, place) }),
});
