import { statSync, type Stats } from "node:fs";
import type { Place } from "../base/error";
import { tryParseJson } from "../base/json";
import { attempt, NEWLINE, readBytes, readLines } from "./files";

/** So much of the start, and of what was last read, must be unchanged for a file to be the same one. */
const MARK_BYTES = 512;

export const hasText = (line: Buffer) => line.some((byte) => byte > 0x20);

/** How far a file of lines has been read, so that only what is appended need be read next. */
export class Tail {
  /** The number of a last line that is still being written. */
  unfinishedLine: number | undefined;
  offset = 0;
  private line = 0;
  /** The last line was whole, but its line break had not come yet. */
  private owesBreak = false;
  private marks: { position: number; bytes: Buffer }[] = [];
  private stats: Stats;

  constructor(readonly file: string) {
    this.stats = this.stat();
  }

  get size(): number {
    return this.stats.size;
  }

  /** A pipe can be read only once. */
  get isRegular(): boolean {
    return this.stats.isFile();
  }

  /** What has happened to the file since this was last asked. Throws if it has gone. */
  check(): "same" | "appended" | "replaced" {
    const [before, now] = [this.stats, (this.stats = this.stat())];
    if (now.ino !== before.ino) return "replaced";
    if (now.size === before.size && now.mtimeMs === before.mtimeMs) return "same";
    const isKept = this.marks.every(({ position, bytes }) =>
      bytes.equals(readBytes(this.file, position, bytes.length)),
    );
    const isLineLonger = this.owesBreak && hasText(readBytes(this.file, this.offset, 1));
    return now.size > before.size && isKept && !isLineLonger ? "appended" : "replaced";
  }

  /** The whole lines among those not yet taken. */
  *take(lines: Iterable<Buffer> = readLines(this.file, this.offset)): Generator<[Buffer, Place]> {
    this.unfinishedLine = undefined;
    for (const bytes of lines) {
      const hasBreak = bytes.at(-1) === NEWLINE;
      const line = this.line + Number(!this.owesBreak);
      if (!hasBreak && tryParseJson(bytes.toString()) === undefined) {
        if (hasText(bytes)) this.unfinishedLine = line;
        break;
      }
      this.offset += bytes.length;
      this.line = line;
      this.owesBreak = !hasBreak;
      yield [bytes, { file: this.file, line }];
    }
    if (!this.isRegular) return;
    const length = Math.min(MARK_BYTES, this.offset);
    this.marks = [0, this.offset - length].map((position) => ({
      position,
      bytes: readBytes(this.file, position, length),
    }));
  }

  private stat(): Stats {
    return attempt({ file: this.file }, () => statSync(this.file));
  }
}
