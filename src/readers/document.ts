import { InputError, messageOf, within } from "../base/error";
import { asArray, isObject, parseJson, TOO_DEEP } from "../base/json";
import { checkSyntax, locate } from "../base/locate";
import type { Transcript } from "../transcript/transcript";
import { expectObject } from "./fields";
import { describeShape, unknownFormat } from "./formats";
import { lineFormatOf, LogReader, RECORDS_TO_RECOGNISE } from "./log";
import { chooseRun, runsIn, runsListedIn } from "./runs";

/** Reads a transcript that is one JSON document. `run` counts from 1. */
export function readDocument(text: string, file: string, run?: number): Transcript {
  const document = parseJsonDocument(text, file);
  try {
    return readValue(document, file, run);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(locate(text, error.place), error.reason);
  }
}

export function readValue(document: unknown, file: string, run?: number): Transcript {
  const place = { file };
  const runs = runsIn(document, place);
  if (runs) return chooseRun(runs, file, run);

  // A log of one line is a document too, and so is a log gathered into a list.
  const records = asArray(document) ?? [document];
  if (lineFormatOf(records.slice(0, RECORDS_TO_RECOGNISE).filter(isObject))) {
    const log = new LogReader(file, run);
    records.forEach((record, index) => {
      const at = record === document ? place : within(place, index);
      const value = log.builder.tolerate(() => expectObject(record, at, "a record"));
      if (value) log.readRecord({ value, place: at });
    });
    return log.transcript();
  }

  const listed = runsListedIn(document, place);
  if (listed) return chooseRun(listed, file, run);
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
