import type { Place } from "../base/error";
import type { JsonObject } from "../base/json";
import type { TranscriptBuilder } from "../transcript/builder";

/** A kind of transcript, recognised by content. It may come as one document, as lines, or both. */
export interface Format {
  readonly id: string;
  readonly title: string;
  readonly document?: {
    recognises(value: unknown): boolean;
    read(value: unknown, builder: TranscriptBuilder, place: Place): void;
  };
  readonly lines?: {
    recognises(record: JsonObject): boolean;
    start(builder: TranscriptBuilder, opening: readonly LogRecord[]): RecordReader;
    /** The folder, relative to the log's own, whose JSONL files belong to the same run. */
    companionFolder?(logStem: string): string;
  };
}

export interface LogRecord {
  readonly value: JsonObject;
  readonly place: Place;
}

export interface RecordReader {
  /** Receives each companion file, before any record of the log itself. */
  addCompanion?(records: readonly LogRecord[]): void;
  read(record: LogRecord): void;
  end?(): void;
}
