import { closeSync, openSync, readFileSync, readSync, renameSync, writeFileSync } from "node:fs";
import { InputError, type Place } from "../base/error";

/** Just under the longest string that V8 can hold. */
export const MOST_TEXT_BYTES = 512e6;
export const TOO_LONG = "one JSON document or line may be at most 512 MB";

const FAULTS: Record<string, string> = {
  ENOENT: "no such file",
  ENOTDIR: "no such file",
  EISDIR: "this is a folder, not a file",
  EACCES: "permission denied",
  EPERM: "permission denied",
  ERR_ENCODING_INVALID_ENCODED_DATA: "this is not UTF-8 text; save it as UTF-8",
  ERR_FS_FILE_TOO_LARGE: TOO_LONG,
  ERR_STRING_TOO_LONG: TOO_LONG,
};

const CHUNK_BYTES = 1 << 20;
export const NEWLINE = 0x0a;
const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Runs a file operation, and words its failure for the person who named the file. */
export function attempt<T>(place: Place, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw code ? new InputError(place, FAULTS[code] ?? message) : error;
  }
}

export function decode(bytes: Uint8Array, place: Place): string {
  return attempt(place, () => utf8.decode(bytes));
}

export function readText(file: string): string {
  return attempt({ file }, () => utf8.decode(readFileSync(file)));
}

/** No reader ever sees the file half written. */
export function writeAtomically(file: string, text: string, mode?: number): void {
  writeFileSync(`${file}.${process.pid}`, text, { mode });
  renameSync(`${file}.${process.pid}`, file);
}

export function readBytes(file: string, position: number, length: number): Buffer {
  const descriptor = attempt({ file }, () => openSync(file, "r"));
  try {
    const bytes = Buffer.alloc(length);
    const count = attempt({ file }, () => readSync(descriptor, bytes, { position }));
    return bytes.subarray(0, count);
  } finally {
    closeSync(descriptor);
  }
}

/** The file's lines from a byte offset, each with its line break. They share a buffer, so copy any that is kept. */
export function* readLines(file: string, from = 0): Generator<Buffer, void> {
  const descriptor = attempt({ file }, () => openSync(file, "r"));
  try {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let unfinished: Buffer[] = [];
    for (let offset = from, lineStart = from; ;) {
      if (offset - lineStart > MOST_TEXT_BYTES) throw new InputError({ file }, TOO_LONG);
      // A pipe has no positions, and is read from where it stands.
      const position = from > 0 ? offset : null;
      const count = attempt({ file }, () => readSync(descriptor, buffer, { position }));
      if (count === 0) break;
      const chunk = buffer.subarray(0, count);
      offset += chunk.length;
      let start = 0;
      for (let end; (end = chunk.indexOf(NEWLINE, start) + 1) > 0; start = end) {
        const tail = chunk.subarray(start, end);
        yield unfinished.length > 0 ? Buffer.concat([...unfinished, tail]) : tail;
        unfinished = [];
        lineStart = offset - chunk.length + end;
      }
      if (start < chunk.length) unfinished.push(Buffer.from(chunk.subarray(start)));
    }
    if (unfinished.length > 0) yield Buffer.concat(unfinished);
  } finally {
    closeSync(descriptor);
  }
}
