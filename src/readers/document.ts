import { InputError, messageOf, within } from "../base/error";
import { asArray, isObject, parseJson, TOO_DEEP, tryParseJson } from "../base/json";
import { checkSyntax, locate } from "../base/locate";
import type { Transcript } from "../transcript/transcript";
import { expectObject } from "./shared/fields";
import type { Beside } from "./format";
import { describeShape, unknownFormat } from "./formats";
import { isJsonLines, lineFormatOf, LogReader, RECORDS_TO_RECOGNISE } from "./log";
import { chooseRun, runsIn, runsListedIn, type RunOptions } from "./runs";

export interface ReadOptions extends RunOptions {
  beside?: Beside;
}

/** Reads a transcript that is at hand as text, such as an unsaved editor's. */
export function readFromText(text: string, file: string, options: ReadOptions = {}): Transcript {
  const lines = text.split("\n");
  if (!isJsonLines(lines.filter((line) => /\S/.test(line)).slice(0, 2)))
    return readDocument(text, file, options);
  const pieces = lines.map((line) => `${line}\n`);
  return readPieces(pieces, file, options);
}

/** Between the records of a log that was pretty-printed. One document has a comma there. */
const RECORD_BREAK = /^(?=\{)(?<=^\}\s*\n)/m;

/** Finding a line takes a pass over the text. Problems past this many have only their paths. */
const MOST_LOCATED = 10;

/** Reads a transcript that is not one record to a line. */
export function readDocument(text: string, file: string, options: ReadOptions = {}): Transcript {
  const pieces = /\n\}\s*\n\{/.test(text) ? text.split(RECORD_BREAK) : [];
  if (pieces.length > 1 && tryParseJson(pieces[0] ?? "")) return readPieces(pieces, file, options);
  const document = parseJsonDocument(text, file);
  try {
    const transcript = readValue(document, file, options);
    const problems = transcript.problems.map(({ place, message }, at) => ({
      place: place.file === file && at < MOST_LOCATED ? locate(text, place) : place,
      message,
    }));
    return { ...transcript, problems };
  } catch (error) {
    if (!(error instanceof InputError) || error.place.file !== file) throw error;
    throw new InputError(locate(text, error.place), error.reason);
  }
}

function readPieces(pieces: readonly string[], file: string, options: ReadOptions): Transcript {
  const log = new LogReader(file, options);
  let line = 1;
  for (const piece of pieces) {
    log.readLine(() => piece, { file, line });
    line += piece.split("\n").length - 1;
  }
  return log.transcript();
}

export function readValue(document: unknown, file: string, options: ReadOptions = {}): Transcript {
  const place = { file };
  const runs = runsIn(document, place, options.beside);
  if (runs) return chooseRun(runs, file, options);

  // A log of one line is a document too, and so is a log gathered into a list.
  const records = asArray(document) ?? [document];
  if (lineFormatOf(records.slice(0, RECORDS_TO_RECOGNISE).filter(isObject))) {
    const log = new LogReader(file, options);
    records.forEach((record, index) => {
      const at = record === document ? place : within(place, index);
      const value = log.builder.tolerate(() => expectObject(record, at, "a record"));
      if (value) log.readRecord({ value, place: at });
    });
    return log.transcript();
  }

  const listed = runsListedIn(document, place);
  if (listed) return chooseRun(listed, file, options);
  throw unknownFormat(place, `no messages were recognised in ${describeShape(document)}`);
}

export function parseJsonDocument(text: string, file: string): unknown {
  if (!/\S/.test(text)) throw new InputError({ file, line: 1 }, "the file is empty");
  try {
    return parseJson(text);
  } catch (error) {
    if (error instanceof RangeError) throw new InputError({ file }, TOO_DEEP);
    // The fast parser does not say where it stopped.
    checkSyntax(text, file, { disallowComments: true });
    throw new InputError({ file }, `invalid JSON: ${messageOf(error)}`);
  }
}
