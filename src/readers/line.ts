/** One line of a JSONL file. */
import { createScanner } from "jsonc-parser";
import { InputError, type Place } from "../base/error";
import { isObject, parseJson, TOO_DEEP, tryParseJson } from "../base/json";
import { checkSyntax } from "../base/locate";
import type { LogRecord } from "./format";

/** A blank line holds no record. One that two writers appended to at once holds several. */
export function parseLine(text: string, place: Place): LogRecord[] {
  if (!/\S/.test(text)) return [];
  let values;
  try {
    values = [parseJson(text)];
  } catch (error) {
    if (error instanceof RangeError) throw new InputError(place, TOO_DEEP);
    values = splitObjects(text).map(tryParseJson);
    if (!values.every(isObject)) throwSyntaxError(text, place);
  }
  if (!values.every(isObject)) throw new InputError(place, "expected a JSON object on this line");
  return values.map((value) => ({ value, place }));
}

/** Cuts the text after each object that is inside no other. */
function splitObjects(text: string): string[] {
  const starts = [0];
  const scanner = createScanner(text, true);
  for (let depth = 0; scanner.scan(), scanner.getTokenOffset() < text.length;) {
    const at = scanner.getTokenOffset();
    if (text[at] === "{") depth++;
    if (text[at] === "}" && --depth === 0) starts.push(at + 1);
  }
  return starts
    .map((start, at) => text.slice(start, starts[at + 1]))
    .filter((piece) => piece.trim());
}

function throwSyntaxError(text: string, { file, line = 1 }: Place): void {
  try {
    checkSyntax(text.trimEnd(), file, { disallowComments: true });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const place = { ...error.place, line: line + (error.place.line ?? 1) - 1 };
    throw new InputError(place, error.reason);
  }
}
