import { InputError, type Place } from "../base/error";
import { isObject, parseJson } from "../base/json";
import { checkSyntax } from "../base/locate";
import { TranscriptBuilder } from "../transcript/builder";
import type { Transcript } from "../transcript/transcript";
import type { Format, LogRecord, RecordReader } from "./format";
import { describeShape, FORMATS, unknownFormat } from "./formats";

/** Logs may open with bookkeeping, so this many records are seen before a format is chosen. */
const RECORDS_TO_RECOGNISE = 200;

/** Parses one line of a JSONL file. Blank lines hold no record. */
export function parseRecord(text: string, place: Place): LogRecord | undefined {
  if (!/\S/.test(text)) return undefined;
  let value;
  try {
    value = parseJson(text);
  } catch {
    try {
      checkSyntax(text, place.file, { disallowComments: true });
    } catch (error) {
      if (error instanceof InputError)
        throw new InputError({ ...error.place, ...place }, error.reason);
    }
  }
  if (!isObject(value)) throw new InputError(place, "expected a JSON object on this line");
  return { value, place };
}

/** Reads a JSONL transcript one record at a time. */
export class LogReader {
  readonly builder = new TranscriptBuilder();
  private chosen?: { format: Format; reader: RecordReader };
  private opening: LogRecord[] = [];

  constructor(
    private readonly file: string,
    private readonly companionsOf: (
      format: Format,
      builder: TranscriptBuilder,
    ) => LogRecord[][] = () => [],
  ) {}

  readRecord(record: LogRecord): void {
    if (this.chosen) {
      const { reader } = this.chosen;
      this.builder.tolerate(() => reader.read(record));
    } else if (this.opening.push(record) === RECORDS_TO_RECOGNISE) {
      this.chooseFormat();
    }
  }

  finish(): Transcript {
    const { format, reader } = this.chosen ?? this.chooseFormat();
    reader.end?.();
    return this.builder.finish(format.id);
  }

  private chooseFormat(): { format: Format; reader: RecordReader } {
    const records = this.opening;
    const format = FORMATS.find(({ lines }) =>
      records.some(({ value }) => lines?.recognises(value)),
    );
    if (!format?.lines) {
      const [first] = records;
      const found = first
        ? `the first line is ${describeShape(first.value)}`
        : "no line is a JSON object";
      throw unknownFormat(first?.place ?? { file: this.file, line: 1 }, found);
    }
    const reader = format.lines.start(this.builder, records);
    for (const companion of this.companionsOf(format, this.builder))
      reader.addCompanion?.(companion);
    this.chosen = { format, reader };
    this.opening = [];
    for (const record of records) this.readRecord(record);
    return this.chosen;
  }
}
