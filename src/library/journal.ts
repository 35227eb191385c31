import { isDeepStrictEqual } from "node:util";
import { parseJson, stringifyJson, type JsonObject } from "../base/json";
import { RecordingFile } from "../node/recording-file";
import { RecordingReader } from "../readers/recording";
import type { Line, RecordingLine } from "../readers/recording/schema";
import { Redactor } from "../tools/redact";
import { TranscriptBuilder } from "../transcript/builder";
import type { Setup } from "../transcript/transcript";

/**
 * The transcript of a live run. Everything enters it as a line of the recording, read back as a
 * replay would read it, whether or not the run is being recorded to a file.
 */
export class Journal {
  readonly builder = new TranscriptBuilder();
  readonly reader = new RecordingReader(this.builder);
  /** Bound secrets are removed on the way in, so nothing made from the journal can hold one. */
  readonly redactor = new Redactor();
  private readonly file: RecordingFile | undefined;
  private fault: unknown;

  constructor(path: string | undefined) {
    this.file =
      path === undefined
        ? undefined
        : new RecordingFile(path, (record) => this.reader.read(record));
  }

  /** Writes the line unless the agent is already set up so, as it is when a run resumes. */
  setUp(line: Line<"agent">): Setup {
    const { setups } = this.reader;
    const isSame = isDeepStrictEqual(setups.get(line.agent)?.line, parseJson(stringifyJson(line)));
    if (!isSame) this.write(line, "options");
    const { setup } = setups.get(line.agent) ?? {};
    if (!setup) throw new Error(`${line.agent} was not set up.`);
    return setup;
  }

  /** `source` names the caller's operation in any error about the line. */
  write(line: RecordingLine, source: string): void {
    if (this.fault)
      throw new Error(
        "The recording could not be written, so the run cannot go on. Resume it from the file.",
        { cause: this.fault },
      );
    const value = parseJson(stringifyJson(line, undefined, asBase64)) as JsonObject;
    for (const key of ["messages", "tools", "sourceTools"])
      if (key in value) value[key] = this.redactor.json(value[key]);
    const record = { value, place: { file: source } };
    // A line is tried on its own first, so that a bad message leaves no trace of those before it.
    if (line.type === "messages" && line.messages.length > 1)
      new RecordingReader(new TranscriptBuilder()).read(record);
    this.reader.read(record);
    try {
      this.file?.append(`${stringifyJson(value)}\n`);
    } catch (error) {
      throw (this.fault = error);
    }
  }
}

/** The AI SDK takes images as bytes, and takes them back as base64. */
function asBase64(_key: string, value: unknown): unknown {
  if (value instanceof ArrayBuffer) return Buffer.from(value).toString("base64");
  return value instanceof Uint8Array ? Buffer.from(value).toString("base64") : value;
}
