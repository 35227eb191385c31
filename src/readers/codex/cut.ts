/** Codex logs a result whole, but sends only its start and end if it is long. */
import { asArray, asString, dig, type JsonObject } from "../../base/json";
import { countsIn } from "../shared/usage";

/** Codex takes a token to be this many bytes. */
const TOKEN_BYTES = 4;
/** What it allows beyond its stated limit, for the lines that it puts around the output. */
const ALLOWANCE = 1.2;

export interface Limit {
  readonly bytes: number;
  readonly unit: "tokens" | "chars";
}

export const tokenLimit = (tokens: number): Limit => ({
  bytes: tokens * TOKEN_BYTES,
  unit: "tokens",
});

export const USUAL_LIMIT = tokenLimit(12_000);

/** Reads a turn's `truncation_policy`. */
export function readLimit(policy: unknown): Limit | undefined {
  const stated = countsIn(policy)("limit");
  if (stated === undefined) return undefined;
  const allowed = Math.ceil(stated * ALLOWANCE);
  return dig(policy, "mode") === "bytes" ? { bytes: allowed, unit: "chars" } : tokenLimit(allowed);
}

/** The item as it is sent. In a list of parts, earlier texts use up the limit first. */
export function cutOutput(item: JsonObject, { bytes, unit }: Limit): JsonObject {
  if (typeof item.output === "string")
    return { ...item, output: cutText(item.output, { bytes, unit }) };
  let omitted = 0;
  const output = asArray(item.output)?.flatMap((part) => {
    const text = asString(dig(part, "text"));
    if (text === undefined) return [part];
    if (bytes <= 0) return (omitted++, []);
    const sent = cutText(text, { bytes, unit });
    const size = encoder.encode(text).length;
    bytes -= unit === "tokens" ? Math.ceil(size / TOKEN_BYTES) * TOKEN_BYTES : size;
    return [{ ...(part as JsonObject), text: sent }];
  });
  if (omitted > 0)
    output?.push({ type: "input_text", text: `[omitted ${omitted} text items ...]` });
  return output ? { ...item, output } : item;
}

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

function cutText(text: string, { bytes, unit }: Limit): string {
  // No UTF-16 unit takes more than three bytes.
  if (text.length * 3 <= bytes) return text;
  const whole = encoder.encode(text);
  if (whole.length <= bytes) return text;
  const isWithinCharacter = (at: number) => (whole[at] ?? 0) >> 6 === 0b10;
  let [from, to] = [Math.floor(bytes / 2), whole.length - Math.ceil(bytes / 2)];
  while (isWithinCharacter(from)) from--;
  while (isWithinCharacter(to)) to++;
  const piece = (start: number, end?: number) => decoder.decode(whole.subarray(start, end));
  const count =
    unit === "tokens"
      ? Math.ceil((whole.length - bytes) / TOKEN_BYTES)
      : [...piece(from, to)].length;
  return `${piece(0, from)}…${count} ${unit} truncated…${piece(to)}`;
}
