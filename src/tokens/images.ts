/** An image counts by its dimensions, never by the length of its data. */
import { imageSize } from "image-size";
import type { ImageRule } from "../models/schema";
import { embedded, type ImagePart } from "../transcript/parts";

interface Dimensions {
  width: number;
  height: number;
}

/** For an image that is only linked, or whose header cannot be read. */
const ASSUMED: Dimensions = { width: 1024, height: 1024 };

/** Enough base64 for a JPEG's size to come after its metadata. A multiple of 4. */
const HEADER_CHARACTERS = 400_000;

export function imageTokens(image: ImagePart, rule: ImageRule): number {
  if (rule.kind === "flat") return rule.tokens;
  if (rule.kind === "tiles" && image.detail === "low") return rule.base;
  const size = dimensionsOf(image);
  return rule.kind === "tiles"
    ? rule.base + rule.tile * tiles(size)
    : Math.round(patches(size, rule) * rule.multiplier);
}

function dimensionsOf(image: ImagePart): Dimensions {
  try {
    const header = atob(embedded(image)?.data.slice(0, HEADER_CHARACTERS) ?? "");
    const size = imageSize(new Uint8Array(header.length).map((_, at) => header.charCodeAt(at)));
    return size.width > 0 && size.height > 0 ? size : ASSUMED;
  } catch {
    return ASSUMED;
  }
}

/** OpenAI fits an image within 2048 pixels, shrinks its short side to 768 and cuts 512-pixel tiles. */
function tiles({ width, height }: Dimensions): number {
  const shrink = Math.min(1, 2048 / Math.max(width, height), 768 / Math.min(width, height));
  return Math.ceil(Math.round(width * shrink) / 512) * Math.ceil(Math.round(height * shrink) / 512);
}

/** The patches of the largest size with the same shape that is within both limits. */
function patches(
  { width, height }: Dimensions,
  rule: Extract<ImageRule, { kind: "patches" }>,
): number {
  const aspect = Math.min(width, height) / Math.max(width, height);
  for (let edge = Math.min(Math.max(width, height), rule.longEdge); ; edge--) {
    const count =
      Math.ceil(edge / rule.pixels) *
      Math.ceil(Math.max(Math.round(edge * aspect), 1) / rule.pixels);
    if (count <= rule.mostPatches) return count;
  }
}
