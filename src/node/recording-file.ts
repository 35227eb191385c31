import { appendFileSync, existsSync, mkdirSync, statSync, truncateSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { InputError } from "../base/error";
import type { LogRecord } from "../readers/format";
import { parseLine } from "../readers/line";
import { checkVersion, recording } from "../readers/recording";
import { RECORDING_FORMAT, RECORDING_VERSION } from "../readers/recording/schema";
import { attempt, decode, NEWLINE, readBytes } from "./files";
import { Tail } from "./tail";

const HEADER = `${JSON.stringify({ type: "header", format: RECORDING_FORMAT, version: RECORDING_VERSION })}\n`;

/** An append-only file. Each line is handed to the system before the call that made it returns. */
export class RecordingFile {
  private readonly path: string;
  /** The file as this writer left it. Lines that followed anything else would be read wrongly. */
  private readonly left: { ino: number; size: number };

  /** Passes what the file already holds to `resume`. A file that is not a recording is left untouched. */
  constructor(
    private readonly file: string,
    resume: (record: LogRecord) => void,
  ) {
    this.path = resolve(file);
    // Transcripts are private, so only their owner may read them.
    attempt({ file }, () => mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 }));
    if (!existsSync(file) || !this.read(resume)) this.write(HEADER);
    this.left = attempt({ file }, () => statSync(this.path));
  }

  append(text: string): void {
    const { file, left } = this;
    const now = attempt({ file }, () => statSync(this.path, { throwIfNoEntry: false }));
    if (now?.ino !== left.ino)
      throw new InputError({ file }, "the recording was moved or deleted while it was in use");
    if (now.size !== left.size)
      throw new InputError({ file }, "another writer has taken the recording over");
    this.write(text);
    left.size += Buffer.byteLength(text);
  }

  /** Says whether the file holds any record. */
  private read(resume: (record: LogRecord) => void): boolean {
    const { file } = this;
    const tail = new Tail(file);
    let [isStarted, hasBreak] = [false, true];
    for (const [bytes, place] of tail.take()) {
      for (const record of parseLine(decode(bytes, place), place)) {
        if (!isStarted && !recording.lines?.recognises(record.value)) throw notARecording(file);
        if (!isStarted) checkVersion(record);
        resume(record);
        isStarted = true;
      }
      hasBreak = bytes.at(-1) === NEWLINE;
    }
    if (!hasBreak) this.write("\n");
    if (tail.offset >= tail.size) return isStarted;
    // The process was killed while writing the last line, which is all that is lost.
    if (!isStarted && !HEADER.startsWith(readBytes(file, tail.offset, HEADER.length).toString()))
      throw notARecording(file);
    attempt({ file }, () => truncateSync(file, tail.offset));
    return isStarted;
  }

  private write(text: string): void {
    attempt({ file: this.file }, () => appendFileSync(this.path, text, { mode: 0o600 }));
  }
}

function notARecording(file: string): InputError {
  return new InputError(
    { file, line: 1 },
    "this file is not a recording, so nothing is appended to it",
  );
}
