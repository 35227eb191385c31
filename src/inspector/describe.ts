import { statSync } from "node:fs";
import { InputError } from "../base/error";
import { tryParseJson } from "../base/json";
import { attempt, NEWLINE, readBytes, readLines, readText } from "../node/files";
import type { Description } from "./protocol";
import { readFromText, readValue } from "../readers/document";
import { FORMATS } from "../readers/formats";
import { isJsonLines } from "../readers/log";
import { titleOf } from "../transcript/title";

/** Enough of a log for its bookkeeping, its system prompt and its first request. */
const HEAD_BYTES = 256_000;
/** Titles are written near a log's start, or again and again as it grows. This much of each end is searched. */
const SEARCHED_BYTES = 4e6;
/** Each agent's record of a title. It is short, so longer lines are not even decoded. */
const TITLE_RECORD =
  /"type": ?"(?:[\w.-]*title\w*|summary|session_info|thread_name_updated)"|"\$set".*"summary"/;
const MOST_TITLE_BYTES = 1000;
const MOST_LEAVES_SOUGHT = 3;
/** A larger document is listed if its start has a key that few other files do. */
const MOST_PARSED_BYTES = 20e6;
const TELLTALE = /"(?:role|responderUsername|projectHash|lc)"\s*:|gen_ai\.|"ATIF-v/;

/** A quick look at a file, for a list of many. Undefined if it is no transcript. */
export function describeFile(file: string): Description | undefined {
  try {
    const { head, headBytes } = headOf(file);
    const isLog = isJsonLines(head);
    const { size } = attempt({ file }, () => statSync(file));
    if (!isLog && size > MOST_PARSED_BYTES)
      return head.some((line) => TELLTALE.test(line)) ? {} : undefined;
    const transcript = isLog
      ? readFromText([...head, ...titleLinesIn(endsOf(file, headBytes, size), head)].join(""), file)
      : readValue(tryParseJson(readText(file)), file);
    const format = FORMATS.find(({ id }) => id === transcript.format)?.title;
    return { format, title: titleOf(transcript), project: transcript.project };
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Its first lines with text, each whole. */
function headOf(file: string): { head: string[]; headBytes: number } {
  const head: string[] = [];
  let headBytes = 0;
  for (const bytes of readLines(file)) {
    const line = bytes.toString().trimStart();
    if (line) head.push(line);
    if ((headBytes += bytes.length) > HEAD_BYTES && head.length > 1) break;
  }
  return { head, headBytes };
}

/** What follows the head, less the middle of a large log. */
function endsOf(file: string, from: number, size: number): Buffer {
  const rest = Math.max(size - from, 0);
  if (rest <= 2 * SEARCHED_BYTES) return readBytes(file, from, rest);
  return Buffer.concat(
    [from, size - SEARCHED_BYTES].map((at) => readBytes(file, at, SEARCHED_BYTES)),
  );
}

function titleLinesIn(bytes: Buffer, head: readonly string[]): string[] {
  const titles: string[] = [];
  for (let start = 0, end; (end = bytes.indexOf(NEWLINE, start) + 1) > 0; start = end) {
    const line = end - start < MOST_TITLE_BYTES ? bytes.toString("utf8", start, end) : "";
    if (TITLE_RECORD.test(line)) titles.push(line);
  }
  // Claude Code's summary is this log's title only if the message that it names is here.
  const leaves = [...[...head, ...titles].join("").matchAll(/"leafUuid":("[^"]+")/g)];
  const named = leaves.slice(-MOST_LEAVES_SOUGHT).flatMap(([, id]) => {
    const at = bytes.indexOf(`"uuid":${id}`);
    if (at < 0) return [];
    return bytes.toString(
      "utf8",
      bytes.lastIndexOf(NEWLINE, at) + 1,
      bytes.indexOf(NEWLINE, at) + 1,
    );
  });
  return [...named, ...titles];
}
