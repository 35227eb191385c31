import type { Place } from "../base/error";
import type { JsonObject } from "../base/json";
import { TranscriptBuilder } from "../transcript/builder";
import type { Transcript } from "../transcript/transcript";
import type { LogFormat, LogRecord, RecordReader } from "./format";
import { describeShape, FORMATS, unknownFormat } from "./formats";
import { parseLine } from "./line";
import {
  chooseRun,
  documentFormatOf,
  noRun,
  noSuchRun,
  RunChoice,
  runsIn,
  type RunOptions,
} from "./runs";

/** Logs may open with bookkeeping, so this many records are seen before a format is chosen. */
export const RECORDS_TO_RECOGNISE = 200;

/** Whether a file whose first two lines with text are these has one record to a line. */
export function isJsonLines(lines: readonly string[]): boolean {
  const [first = "", second = ""] = lines.map((line) => line.trim());
  if (first.startsWith("{") && first.endsWith("}")) return /^[^,\]}]/.test(second);
  // In one document, a line that opens an object can follow only a bracket, comma or colon.
  return second.startsWith("{") && second.endsWith("}") && !/[[,:]$/.test(first);
}

/** How a log is read, once its first records have shown what it is. */
interface FormatReader extends RecordReader {
  transcript(): Transcript;
}

/** Reads a JSONL transcript one record at a time. Opening and following are the same thing. */
export class LogReader {
  /** It also gathers the lines that could not be read. */
  readonly builder = new TranscriptBuilder();
  private reader: FormatReader | undefined;
  private opening: LogRecord[] = [];
  private format: LogFormat | undefined;
  private wasMisjudged = false;

  /** `onFormat` is called before any record is read, so that companions can be added first. */
  constructor(
    private readonly file: string,
    private readonly options: RunOptions,
    private readonly onFormat: (format: LogFormat, first: LogRecord | undefined) => void = () => {},
  ) {}

  /** Records that came later have shown that the log must be read again from its start. */
  get isOutdated(): boolean {
    return this.wasMisjudged || this.reader?.isOutOfOrder === true;
  }

  /** A line that cannot be read is reported, and the rest of the log goes on. */
  readLine(text: () => string, place: Place): void {
    for (const record of this.builder.tolerate(() => parseLine(text(), place)) ?? [])
      this.readRecord(record);
  }

  readRecord(record: LogRecord): void {
    const isOpening = this.opening.length < RECORDS_TO_RECOGNISE;
    if (isOpening) this.opening.push(record);
    if (this.reader) {
      // A short log is judged by what there is of it, and plain text fits several formats.
      if (isOpening) this.wasMisjudged ||= formatOf(this.opening) !== this.format;
      this.read(record, this.reader);
    } else if (this.opening.length === RECORDS_TO_RECOGNISE) {
      this.start();
    }
  }

  inherit(records: readonly LogRecord[]): void {
    this.reader?.inherit?.(records);
  }

  addCompanion(records: readonly LogRecord[]): void {
    this.reader?.addCompanion?.(records);
  }

  /** The transcript as far as it has been read. */
  transcript(): Transcript {
    const reader = this.reader ?? this.start();
    reader.catchUp?.();
    return reader.transcript();
  }

  private read(record: LogRecord, reader: FormatReader): void {
    this.builder.tolerate(() => reader.read(record));
  }

  private start(): FormatReader {
    const format = (this.format = formatOf(this.opening));
    if (!format) {
      const [first] = this.opening;
      const found = first
        ? `the first line is ${describeShape(first.value)}`
        : "no line is a JSON object";
      throw unknownFormat(first?.place ?? { file: this.file, line: 1 }, found);
    }
    const reader = (this.reader =
      this.appending(format) ?? this.rewriting(format) ?? this.runByRun(format));
    this.onFormat(format, this.opening[0]);
    for (const record of this.opening) this.read(record, reader);
    return reader;
  }

  private appending({ id, lines }: LogFormat): FormatReader | undefined {
    const { builder, opening } = this;
    const { run = 1 } = this.options;
    if (!lines || !opening.some(({ value }) => lines.recognises(value))) return undefined;
    if (run !== 1) throw noSuchRun(this.file, run, 1);
    return Object.assign(lines.start(builder, opening), { transcript: () => builder.finish(id) });
  }

  private rewriting(format: LogFormat): FormatReader | undefined {
    const { changes } = format;
    if (!changes || !this.opening.some(({ value }) => changes.recognises(value))) return undefined;
    const log = changes.start();
    const runs = () => log.runs().map((read) => ({ format, read }));
    return {
      read: (record) => log.read(record),
      transcript: () => this.withProblems(chooseRun(runs(), this.file, this.options)),
    };
  }

  /** Each line is a whole run, as in a file for fine-tuning. */
  private runByRun(format: LogFormat): FormatReader {
    const choice = new RunChoice(this.file, this.options);
    return {
      read({ value, place }) {
        for (const run of runsIn(value, place) ?? [noRun(format, place)]) choice.offer(run);
      },
      transcript: () => this.withProblems(choice.finish()),
    };
  }

  private withProblems(transcript: Transcript): Transcript {
    return { ...transcript, problems: [...this.builder.problems, ...transcript.problems] };
  }
}

/** The format that has such a record among its lines. */
export const lineFormatOf = (records: readonly JsonObject[]) =>
  FORMATS.find(({ lines, changes }) =>
    records.some((record) => lines?.recognises(record) || changes?.recognises(record)),
  );

function formatOf(records: readonly LogRecord[]): LogFormat | undefined {
  const values = records.map(({ value }) => value);
  return lineFormatOf(values) ?? values.map(documentFormatOf).find(Boolean);
}
