import { existsSync, readdirSync } from "node:fs";
import { join, parse } from "node:path";
import type { Place } from "../base/error";
import { locate } from "../base/locate";
import { readDocument } from "../readers/document";
import type { Format, LogRecord } from "../readers/format";
import { LogReader, parseRecord } from "../readers/log";
import type { TranscriptBuilder } from "../transcript/builder";
import type { Transcript } from "../transcript/transcript";
import { decode, readLines, readText } from "./files";

/** Reads a transcript in any known format. Its content decides, never its name. */
export function readTranscript(file: string, run?: number): Transcript {
  const lines = readLines(file);
  const opening = takeOpening(lines);
  const all = chain(opening, lines);
  if (!isJsonLines(opening))
    return readDocument(decode(Buffer.concat([...all]), { file }), file, run);

  const log: LogReader = new LogReader(file, run, (format) =>
    readCompanions(file, format, log.builder).forEach((records) => log.addCompanion(records)),
  );
  for (const record of readRecords(file, all, log.builder)) log.readRecord(record);
  return log.transcript();
}

/** The line and column of a message, which for a JSON document are worked out only when asked. */
export function pinpoint(place: Place): Place {
  return place.line === undefined ? locate(readText(place.file), place) : place;
}

const hasText = (line: Buffer) => line.some((byte) => byte > 0x20);

/** Takes lines until two have text. */
function takeOpening(lines: Iterator<Buffer, void>): Buffer[] {
  const opening = [];
  for (let found = 0, next; found < 2 && !(next = lines.next()).done;) {
    opening.push(next.value);
    if (hasText(next.value)) found++;
  }
  return opening;
}

/** In a JSON document, a line that opens an object can follow only a bracket, comma or colon. */
function isJsonLines(opening: readonly Buffer[]): boolean {
  const [first = "", second = ""] = opening.filter(hasText).map((line) => line.toString().trim());
  const hasWholeLine = first.endsWith("}") || second.endsWith("}");
  return hasWholeLine && second.startsWith("{") && !/[[,:]/.test(first.slice(-1));
}

function* chain<T>(...sequences: Iterable<T>[]): Generator<T> {
  for (const sequence of sequences) yield* sequence;
}

function* readRecords(
  file: string,
  lines: Iterable<Buffer>,
  builder: TranscriptBuilder,
): Generator<LogRecord> {
  let line = 0;
  for (const bytes of lines) {
    const place = { file, line: ++line };
    const record = builder.tolerate(() => parseRecord(decode(bytes, place), place));
    if (record) yield record;
  }
}

function readCompanions(file: string, format: Format, builder: TranscriptBuilder): LogRecord[][] {
  const { dir, name } = parse(file);
  const relative = format.lines?.companionFolder?.(name);
  const folder = relative && join(dir, relative);
  if (!folder || !existsSync(folder)) return [];
  return readdirSync(folder)
    .filter((entry) => entry.endsWith(".jsonl"))
    .sort()
    .map((entry) => join(folder, entry))
    .map((path) => builder.tolerate(() => [...readRecords(path, readLines(path), builder)]) ?? []);
}
