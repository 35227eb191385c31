import { appendFileSync, existsSync, mkdirSync, truncateSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { InputError } from "../base/error";
import { tryParseJson } from "../base/json";
import type { LogRecord } from "../readers/format";
import { parseLine } from "../readers/line";
import { checkVersion, recording } from "../readers/recording";
import { RECORDING_FORMAT, RECORDING_VERSION } from "../readers/recording-schema";
import { attempt, decode, readLines } from "./files";

const HEADER = `${JSON.stringify({ type: "header", format: RECORDING_FORMAT, version: RECORDING_VERSION })}\n`;

/** An append-only file. Each line is handed to the system before the call that made it returns. */
export class RecordingFile {
  private readonly path: string;

  /** Passes what the file already holds to `resume`. A file that is not a recording is left untouched. */
  constructor(
    private readonly file: string,
    resume: (record: LogRecord) => void,
  ) {
    this.path = resolve(file);
    attempt({ file }, () => mkdirSync(dirname(this.path), { recursive: true }));
    let [line, soundBytes, isStarted] = [0, 0, false];
    for (const bytes of existsSync(file) ? readLines(file) : []) {
      const place = { file, line: ++line };
      const isLast = bytes.at(-1) !== 0x0a;
      if (isLast && tryParseJson(bytes.toString()) === undefined) {
        // The process was killed while writing this line, which is all that is lost.
        if (!isStarted && !HEADER.startsWith(bytes.toString())) throw notARecording(file);
        attempt(place, () => truncateSync(file, soundBytes));
        break;
      }
      for (const record of parseLine(decode(bytes, place), place)) {
        if (!isStarted && !recording.lines?.recognises(record.value)) throw notARecording(file);
        if (!isStarted) checkVersion(record);
        resume(record);
        isStarted = true;
      }
      if (isLast) this.append("\n");
      soundBytes += bytes.length;
    }
    if (!isStarted) this.append(HEADER);
  }

  append(text: string): void {
    // Transcripts are private, so only their owner may read them.
    attempt({ file: this.file }, () => appendFileSync(this.path, text, { mode: 0o600 }));
  }
}

function notARecording(file: string): InputError {
  return new InputError(
    { file, line: 1 },
    "this file is not a recording, so nothing is appended to it",
  );
}
