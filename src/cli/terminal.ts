/** Transcripts are untrusted, so nothing in one may reach a terminal as a control sequence. */
import { stringifyJson } from "../base/json";

/** The exit status when some input could not be used. */
export const BAD_INPUT = 2;

/** Control characters other than a line break, and those that reorder text. */
const UNSAFE = /[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Written as JSON escapes, which leaves JSON output meaning the same. */
function escapeUnsafe(text: string): string {
  return text.replace(
    UNSAFE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

const oneLine = (text: string) => escapeUnsafe(text).replaceAll("\n", "\\n");

export function printLines(lines: readonly string[]): void {
  process.stdout.write(lines.map((line) => `${oneLine(line)}\n`).join(""));
}

export function printJson(value: unknown): void {
  process.stdout.write(`${escapeUnsafe(stringifyJson(value, 2))}\n`);
}

export function printJsonLine(value: unknown): void {
  process.stdout.write(`${escapeUnsafe(stringifyJson(value))}\n`);
}

export function warn(message: string): void {
  process.stderr.write(`${oneLine(message)}\n`);
}

/** One line that is written over, and only where a person is watching. An empty text takes it away. */
export function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${oneLine(text)}`);
}
