import type { Place } from "../base/error";
import { locate } from "../base/locate";
import type { Transcript } from "../transcript/transcript";
import { readText } from "./files";
import { TranscriptFile, type OpenOptions } from "./transcript-file";

/** Reads a transcript in any known format. Its content decides, never its name. */
export function readTranscript(file: string, options?: OpenOptions): Transcript {
  const opened = new TranscriptFile(file, options);
  opened.update();
  if (!opened.transcript) throw opened.fault ?? new Error(`${file} was not read.`);
  return opened.transcript;
}

/** The line and column of a message, which for a JSON document are worked out only when asked. */
export function pinpoint(place: Place, text?: string): Place {
  return place.line === undefined ? locate(text ?? readText(place.file), place) : place;
}
