import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import { InputError, type Place } from "../base/error";

const FAULTS: Record<string, string> = {
  ENOENT: "no such file",
  ENOTDIR: "no such file",
  EISDIR: "this is a folder, not a file",
  EACCES: "permission denied",
  EPERM: "permission denied",
  ERR_ENCODING_INVALID_ENCODED_DATA: "this is not UTF-8 text; save it as UTF-8",
  ERR_FS_FILE_TOO_LARGE: "too large for one JSON document (the limit is 512 MB); use JSON Lines",
  ERR_STRING_TOO_LONG: "too large for one JSON document (the limit is 512 MB); use JSON Lines",
};

const CHUNK_BYTES = 1 << 20;
const NEWLINE = 0x0a;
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
  return decode(
    attempt({ file }, () => readFileSync(file)),
    { file },
  );
}

/** The file's lines, each with its line break, read a chunk at a time. */
export function* readLines(file: string): Generator<Buffer, void> {
  const descriptor = attempt({ file }, () => openSync(file, "r"));
  try {
    let unfinished: Buffer[] = [];
    for (;;) {
      const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
      const chunk = buffer.subarray(
        0,
        attempt({ file }, () => readSync(descriptor, buffer)),
      );
      if (chunk.length === 0) break;
      let start = 0;
      for (let end; (end = chunk.indexOf(NEWLINE, start) + 1) > 0; start = end) {
        const tail = chunk.subarray(start, end);
        yield unfinished.length > 0 ? Buffer.concat([...unfinished, tail]) : tail;
        unfinished = [];
      }
      if (start < chunk.length) unfinished.push(chunk.subarray(start));
    }
    if (unfinished.length > 0) yield Buffer.concat(unfinished);
  } finally {
    closeSync(descriptor);
  }
}
