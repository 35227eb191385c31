import type { JsonObject } from "../base/json";

interface Recorded {
  /** The provider's own block, which an export to that provider starts from. */
  readonly raw?: JsonObject;
  /** Set on a copy in a view that no longer says what `raw` says. */
  readonly edited?: boolean;
}

export interface TextPart extends Recorded {
  readonly kind: "text";
  readonly text: string;
}

export interface ImagePart extends Recorded {
  readonly kind: "image";
  /** A `data:` URL when the image is embedded. Other URLs are never fetched. */
  readonly url: string;
  readonly detail?: string;
}

/** A block that we do not interpret. It stays visible and is counted by its readable text. */
export interface OpaquePart extends Recorded {
  readonly kind: "opaque";
  readonly label: string;
  readonly text: string;
  /** The file that it holds, in base64, or refers to. That is counted in place of the text. */
  readonly file?: { readonly mediaType: string; readonly data?: string };
  /** The provider's own summary, from which its model reads on. */
  readonly compacts?: boolean;
}

export interface ReasoningPart extends Recorded {
  readonly kind: "reasoning";
  /** Often only a summary, or empty: the provider restores the rest. */
  readonly text: string;
  /** Its true size, where usage reports it. */
  readonly reportedTokens?: number;
}

export interface CallPart extends Recorded {
  readonly kind: "call";
  /** The id as recorded, so it may be empty or repeat an earlier one. */
  readonly id: string;
  readonly tool: string;
  /** JSON text. It stays text so that large integers survive. */
  readonly args: string;
  /** Its arguments have a shape that the provider sets, so they cannot be emptied. */
  readonly isFixed?: boolean;
  /** Stands in for `id` where a provider would refuse that. Set when the call joins a transcript. */
  uniqueId?: string;
}

export interface ResultPart extends Recorded {
  readonly kind: "result";
  /** An observation that the run stored as user text has no call id. */
  readonly callId?: string;
  readonly content: readonly Content[];
  readonly isError?: boolean;
  /** It quotes a person, such as their reason for refusing the call. */
  readonly quotesPerson?: boolean;
  /** It has a shape in which no text can stand, so it is neither trimmed nor capped. */
  readonly isFixed?: boolean;
  tool?: string;
  /** The call that it answers. Set when the result joins a transcript. */
  call?: CallPart;
}

export type Content = TextPart | ImagePart | OpaquePart;
export type Part = Content | ReasoningPart | CallPart | ResultPart;

export const textPart = (text: string): TextPart => ({ kind: "text", text });

export const isCall = (part: Part): part is CallPart => part.kind === "call";

/** Providers refuse text that is empty or only white space. */
export const isBlank = (part: Part): boolean => part.kind === "text" && !/\S/.test(part.text);

/** Everything readable in a part. Images have none. */
export function textOf(part: Part): string {
  switch (part.kind) {
    case "image":
      return "";
    case "call":
      return part.args;
    case "result":
      return joinText(part.content);
    default:
      return part.text;
  }
}

export function joinText(parts: readonly Part[]): string {
  if (parts.length === 1) return textOf(parts[0] as Part);
  return parts.map(textOf).filter(Boolean).join("\n");
}

/** The media type and base64 data of an embedded image. */
export function embedded({ url }: ImagePart): { mediaType: string; data: string } | undefined {
  const header = /^data:([\w/+.-]+);base64,/.exec(url);
  return header?.[1] ? { mediaType: header[1], data: url.slice(header[0].length) } : undefined;
}

/** What a person would call the content: results spelled out, without calls or reasoning. */
export function contentIn(parts: readonly Part[]): Content[] {
  return parts.flatMap((part) => {
    if (part.kind === "result") return part.content;
    return part.kind === "call" || part.kind === "reasoning" ? [] : [part];
  });
}
