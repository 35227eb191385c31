import { InputError, messageOf } from "../base/error";
import { isObject, parseJson } from "../base/json";
import { checkSyntax, locate } from "../base/locate";
import { TranscriptBuilder } from "../transcript/builder";
import type { Transcript } from "../transcript/transcript";
import { describeShape, FORMATS, unknownFormat } from "./formats";
import { LogReader } from "./log";

/** Reads a transcript that is one JSON document. */
export function readDocument(text: string, file: string): Transcript {
  const document = parseJsonDocument(text, file);
  try {
    return readValue(document, file);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(locate(text, error.place), error.reason);
  }
}

export function readValue(document: unknown, file: string): Transcript {
  const place = { file };
  const format = FORMATS.find((format) => format.document?.recognises(document));
  if (format?.document) {
    const builder = new TranscriptBuilder();
    format.document.read(document, builder, place);
    return builder.finish(format.id);
  }
  // A log of one line is a document too.
  if (isObject(document) && FORMATS.some(({ lines }) => lines?.recognises(document))) {
    const log = new LogReader(file);
    log.readRecord({ value: document, place: { file, line: 1 } });
    return log.finish();
  }
  throw unknownFormat(place, `no messages were recognised in ${describeShape(document)}`);
}

export function parseJsonDocument(text: string, file: string): unknown {
  if (!/\S/.test(text)) throw new InputError({ file, line: 1 }, "the file is empty");
  try {
    return parseJson(text);
  } catch (error) {
    if (error instanceof RangeError)
      throw new InputError({ file }, "its JSON is nested too deeply");
    // The fast parser does not say where it stopped.
    checkSyntax(text, file, { disallowComments: true });
    throw new InputError({ file }, `invalid JSON: ${messageOf(error)}`);
  }
}
