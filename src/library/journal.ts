import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../base/error";
import { parseJson, stringifyJson, type JsonObject } from "../base/json";
import { RecordingFile } from "../node/recording-file";
import { RecordingReader } from "../readers/recording";
import type { LineOf, RecordingLine } from "../readers/recording/schema";
import { REDACTED, withoutCredentials } from "../tools/credentials";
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
  /** Texts that a model may be sent, but that the file may not hold. */
  credentials: readonly string[] = [];
  /** The length of all that has been written. */
  length = 0;
  private readonly file: RecordingFile | undefined;
  private fault: unknown;

  /** Bound secrets are removed on the way in, so nothing made from the journal can hold one. */
  constructor(
    path?: string,
    readonly redactor = new Redactor(),
  ) {
    this.file =
      path === undefined
        ? undefined
        : new RecordingFile(path, (record) => this.reader.read(record));
  }

  /** Writes the line unless the agent is already set up so, as it is when a run resumes. */
  setUp(given: LineOf<"agent">): Setup {
    const { setups } = this.reader;
    const plain = plainJson(given);
    const line = { ...plain };
    for (const key of ["tools", "sourceTools", "fields", "policy"] as const)
      if (key in line) Object.assign(line, { [key]: this.redactor.credentials(plain[key]) });
    for (const key of ["tools", "fields"] as const)
      if (key in line) Object.assign(line, { [key]: withoutCredentials(line[key]) });
    if (!isDeepStrictEqual(setups.get(line.agent)?.line, line)) this.write(line, "options");
    const { setup } = setups.get(line.agent) ?? {};
    if (!setup) throw new Error(`${line.agent} was not set up.`);
    return setup;
  }

  /** The line must be plain JSON that nothing will alter. `source` names the caller's operation in any error. */
  write(line: RecordingLine, source: string): void {
    if (this.fault)
      throw new Error(
        `The recording could not be written, so the run cannot go on (${messageOf(this.fault)}). Resume it from the file.`,
        { cause: this.fault },
      );
    const value =
      "messages" in line ? { ...line, messages: this.redactor.json(line.messages) } : line;
    const record = { value, place: { file: source } };
    // A line is tried on its own first, so that a bad message leaves no trace of those before it.
    if (line.type === "messages" && line.messages.length > 1)
      new RecordingReader(new TranscriptBuilder()).read(record);
    this.reader.read(record);
    const text = stringifyJson(value);
    this.length += text.length;
    try {
      this.file?.append(`${this.credentials.reduce(without, text)}\n`);
    } catch (error) {
      throw (this.fault = error);
    }
  }
}

const without = (text: string, credential: string) => text.replaceAll(credential, REDACTED);

/** A copy, as a recording would hold it. The AI SDK takes images as bytes, and takes them back as base64. */
export function plainJson<Value extends object>(value: Value): Value & JsonObject {
  return plain(value) as Value & JsonObject;
}

function plain(value: unknown): unknown {
  if (typeof value !== "object" || value === null)
    return typeof value === "function" ? undefined : value;
  if (Array.isArray(value)) return value.map((item) => plain(item) ?? null);
  if (value instanceof ArrayBuffer) return Buffer.from(value).toString("base64");
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  if ("toJSON" in value) return parseJson(stringifyJson(value));
  const entries = Object.entries(value).map(([key, each]) => [key, plain(each)] as const);
  return Object.fromEntries(entries.filter(([, each]) => each !== undefined));
}
