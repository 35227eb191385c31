/** Cuts an oversized result down to its head and tail. */
import { sumOf } from "../base/collections";
import { SMALLEST_CAP_TOKENS } from "../policy/cap";
import { joinText, textPart, type Content, type ResultPart } from "../transcript/parts";
import type { Sizes } from "./sizes";

type Scale = Pick<Sizes, "part" | "text">;

const isWhole = (part: Content) => part.kind === "image" || (part.kind === "opaque" && part.file);

export function cappedTokens(result: ResultPart, limit: number, scale: Scale): number {
  // Text is cut to fill the limit, but whole images and files may leave some of it unused.
  if (!result.content.some(isWhole)) return limit;
  return sumOf(capContent(result, limit, scale), scale.part);
}

export function capContent(result: ResultPart, limit: number, scale: Scale): Content[] {
  let room = limit;
  const kept = result.content.filter((part) => {
    if (!isWhole(part) || scale.part(part) > room - SMALLEST_CAP_TOKENS) return false;
    room -= scale.part(part);
    return true;
  });
  const marker = `\n[… cut from ${scale.part(result)} tokens …]\n`;
  const text = joinText(result.content.filter((part) => !isWhole(part)));
  return [textPart(cutText(text, marker, room, scale.text)), ...kept];
}

function cutText(
  text: string,
  marker: string,
  limit: number,
  count: (text: string) => number,
): string {
  // Neither end may keep half of a surrogate pair.
  const head = (length: number) => text.slice(0, length).replace(/[\uD800-\uDBFF]$/, "");
  const tail = (length: number) => text.slice(text.length - length).replace(/^[\uDC00-\uDFFF]/, "");
  const half = (limit - count(marker)) / 2;
  const start = head(longest(text.length, (length) => count(head(length)) <= half));
  const fits = (length: number) => count(start + marker + tail(length)) <= limit;
  return start + marker + tail(longest(text.length - start.length, fits));
}

/** The greatest length that fits. Doubling first keeps the work in step with the answer. */
function longest(most: number, fits: (length: number) => boolean): number {
  let low = 0;
  let high = 256;
  for (; high <= most && fits(high); high *= 2) low = high;
  high = Math.min(high, most + 1);
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if (fits(middle)) low = middle;
    else high = middle;
  }
  return low;
}
