import { imageSize } from "image-size";
import { stringifyJson } from "../base/json";
import { embedded, isCall, type ImagePart } from "../transcript/parts";
import type { CountTokens } from "./counter";
import type { Meter } from "./sizes";

/** OpenAI's published framing: 3 tokens and the role for a message, and 3 to open the reply. */
const MESSAGE_TOKENS = 4;
const REQUEST_TOKENS = 3;
const CALL_TOKENS = 3;

/** Images count by 28-pixel patches, up to the size to which providers shrink them. */
const PATCH_PIXELS = 28;
const MOST_IMAGE_TOKENS = 1568;

export function createMeter(count: CountTokens): Meter {
  return {
    text: count,
    image: imageTokens,
    framing: ({ name, parts }) =>
      parts
        .filter(isCall)
        .reduce((tokens, { tool }) => tokens + CALL_TOKENS + count(tool), MESSAGE_TOKENS) +
      (name ? count(name) + 1 : 0),
    request: (tools) =>
      tools.reduce(
        (tokens, { name, description, parameters }) =>
          tokens + count(stringifyJson({ name, description, parameters })),
        REQUEST_TOKENS,
      ),
  };
}

function imageTokens(image: ImagePart): number {
  try {
    const { width, height } = imageSize(
      Uint8Array.from(atob(embedded(image)?.data ?? ""), (byte) => byte.charCodeAt(0)),
    );
    return Math.min(
      Math.ceil(width / PATCH_PIXELS) * Math.ceil(height / PATCH_PIXELS),
      MOST_IMAGE_TOKENS,
    );
  } catch {
    return MOST_IMAGE_TOKENS;
  }
}
