import { statSync } from "node:fs";
import { InputError } from "../base/error";
import { tryParseJson } from "../base/json";
import { attempt, readLines, readText } from "../node/files";
import type { Description } from "../protocol";
import { readFromText, readValue } from "../readers/document";
import { FORMATS } from "../readers/formats";
import { isJsonLines } from "../readers/log";
import { openingOf } from "../readers/runs";

/** Enough of a log for its bookkeeping, its system prompt and its first request. */
const HEAD_CHARACTERS = 256_000;
/** A larger document is listed if its start has a key that few other files do. */
const MOST_PARSED_BYTES = 20e6;
const TELLTALE = /"(?:role|responderUsername|projectHash|lc)"\s*:|gen_ai\.|"ATIF-v/;

/** A quick look at a file, for a list of many. Undefined if it is no transcript. */
export function describeFile(file: string): Description | undefined {
  try {
    const head = headOf(file);
    const isLog = isJsonLines(head);
    if (!isLog && attempt({ file }, () => statSync(file).size) > MOST_PARSED_BYTES)
      return head.some((line) => TELLTALE.test(line)) ? {} : undefined;
    const transcript = isLog
      ? readFromText(head.join(""), file)
      : readValue(tryParseJson(readText(file)), file);
    const format = FORMATS.find(({ id }) => id === transcript.format)?.title;
    return { format, opening: openingOf(transcript) };
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Its first lines with text, each whole. */
function headOf(file: string): string[] {
  const lines: string[] = [];
  let characters = 0;
  for (const bytes of readLines(file)) {
    const line = bytes.toString().trimStart();
    if (line) lines.push(line);
    if ((characters += line.length) > HEAD_CHARACTERS && lines.length > 1) break;
  }
  return lines;
}
