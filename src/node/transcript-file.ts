import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, parse } from "node:path";
import { InputError } from "../base/error";
import { parseJsonDocument, readDocument } from "../readers/document";
import type { Beside, LogFormat, LogRecord } from "../readers/format";
import { parseLine } from "../readers/line";
import { isJsonLines, LogReader } from "../readers/log";
import type { RunOptions } from "../readers/runs";
import type { Transcript } from "../transcript/transcript";
import { attempt, decode, MOST_TEXT_BYTES, readLines, readText, TOO_LONG } from "./files";
import { inheritedRecords } from "./parent-log";
import { hasText, Tail } from "./tail";

/** What is kept of a log is about its own size, and V8's heap holds about 4 GB. */
const MOST_LOG_BYTES = 2e9;

export interface OpenOptions extends RunOptions {
  readonly onProgress?: (share: number) => void;
  /** Takes out of a line what no reader looks at, before it is parsed. */
  readonly abridge?: (line: Buffer) => Buffer;
}

/** A transcript's file, which may still be being written. */
export class TranscriptFile {
  /** The transcript as it was when it could last be read. */
  transcript: Transcript | undefined;
  /** Why it cannot be read as it is now. */
  fault: InputError | undefined;
  private tail: Tail | undefined;
  /** A document has no reader, and has to be read again whole. */
  private log: LogReader | undefined;
  private companionFolder: string | undefined;
  private readonly companions = new Map<string, Tail>();

  constructor(
    private readonly file: string,
    private readonly options: OpenOptions = {},
  ) {}

  /** Reads what is new, and says whether the transcript or its fault has changed. */
  update(): boolean {
    const { tail, log, fault } = this;
    try {
      // If a check throws, the next update opens the file afresh.
      this.tail = undefined;
      const changes = tail ? [tail.check(), ...this.checkCompanions()] : ["replaced"];
      this.tail = tail;
      if (changes.every((change) => change === "same")) return false;
      const continued = tail && log && !changes.includes("replaced") && this.readOn(log, tail);
      this.transcript = continued && !log.isOutdated ? continued : this.open();
      this.fault = undefined;
      return true;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.fault = error;
      this.log = undefined;
      return error.message !== fault?.message;
    }
  }

  private open(): Transcript {
    const { file, options } = this;
    const tail = (this.tail = new Tail(file));
    this.log = this.companionFolder = undefined;
    this.companions.clear();

    const lines = readLines(file);
    try {
      checkSize(tail);
      const opening = takeOpening(lines);
      const all = chain(opening, lines);
      if (isJsonLines(opening.filter(hasText).map(glimpse))) {
        const log = new LogReader(file, options, (format, first) =>
          this.findRelated(format, first, log),
        );
        return this.readOn((this.log = log), tail, all);
      }
      if (tail.size > MOST_TEXT_BYTES) throw new InputError({ file }, TOO_LONG);
      const text = tail.isRegular
        ? readText(file)
        : decode(Buffer.concat(Array.from(all, (line) => Buffer.from(line))), { file });
      return readDocument(text, file, { ...options, beside: besideOf(file) });
    } finally {
      lines.return();
    }
  }

  private readOn(log: LogReader, tail: Tail, lines?: Iterable<Buffer>): Transcript {
    checkSize(tail);
    this.readCompanions(log);
    for (const [bytes, place] of tail.take(lines)) {
      log.readLine(() => decode(this.options.abridge?.(bytes) ?? bytes, place), place);
      this.options.onProgress?.(tail.offset / tail.size);
    }
    return { ...log.transcript(), unfinishedLine: tail.unfinishedLine };
  }

  private findRelated({ lines }: LogFormat, first: LogRecord | undefined, log: LogReader): void {
    if (first && lines?.parentOf) {
      const inherited = inheritedRecords(first, lines.parentOf, (file) =>
        takeRecords(new Tail(file), log),
      );
      if (inherited.length > 0) log.inherit(inherited);
    }
    const { dir, name } = parse(this.file);
    const relative = lines?.companionFolder?.(name);
    this.companionFolder = relative && join(dir, relative);
    this.readCompanions(log);
  }

  private companionFiles(): string[] {
    const folder = this.companionFolder;
    if (!folder || !existsSync(folder)) return [];
    return attempt({ file: folder }, () =>
      readdirSync(folder, { withFileTypes: true, recursive: true }),
    )
      .filter((entry) => entry.isFile() && entry.name.endsWith(".jsonl"))
      .map(({ parentPath, name }) => join(parentPath, name))
      .sort();
  }

  private checkCompanions(): ReturnType<Tail["check"]>[] {
    const files = this.companionFiles();
    if ([...this.companions.keys()].some((file) => !files.includes(file))) return ["replaced"];
    return files.map((file) => this.companions.get(file)?.check() ?? "appended");
  }

  private readCompanions(log: LogReader): void {
    for (const file of this.companionFiles()) {
      const tail = this.companions.get(file) ?? new Tail(file);
      this.companions.set(file, tail);
      const records = takeRecords(tail, log);
      if (records.length > 0) log.addCompanion(records);
    }
  }
}

/** What a related file has gained. Whatever of it cannot be read is reported with the log. */
function takeRecords(tail: Tail, { builder }: LogReader): LogRecord[] {
  const records: LogRecord[] = [];
  builder.tolerate(() => {
    for (const [bytes, place] of tail.take())
      records.push(...(builder.tolerate(() => parseLine(decode(bytes, place), place)) ?? []));
  });
  return records;
}

function checkSize({ file, size }: Tail): void {
  if (size > MOST_LOG_BYTES) throw new InputError({ file }, "a log may be at most 2 GB");
}

/** Takes lines until two have text. */
function takeOpening(lines: Iterator<Buffer, void>): Buffer[] {
  const opening = [];
  for (let found = 0, next; found < 2 && !(next = lines.next()).done;) {
    opening.push(Buffer.from(next.value));
    if (hasText(next.value)) found++;
  }
  return opening;
}

/** Both ends of a line, which may be very long. */
const glimpse = (line: Buffer) =>
  `${line.subarray(0, 200).toString()}${line.subarray(-200).toString()}`;

function* chain<T>(...sequences: Iterable<T>[]): Generator<T> {
  for (const sequence of sequences) yield* sequence;
}

function besideOf(file: string): Beside {
  return (name) => {
    const neighbour = join(dirname(file), basename(name));
    if (!name.endsWith(".json") || !existsSync(neighbour) || !statSync(neighbour).isFile())
      return undefined;
    return { value: parseJsonDocument(readText(neighbour), neighbour), place: { file: neighbour } };
  };
}
