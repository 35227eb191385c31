/** A file is estimated from what it holds, never from the length of its data. */
import type { OpaquePart } from "../transcript/parts";
import type { Meter } from "./sizes";

const BYTES_PER_TOKEN = 4;

/** A file that is only linked counts as one page. So do sound and video, whose length is not read. */
export function fileTokens(
  { mediaType, data = "" }: NonNullable<OpaquePart["file"]>,
  pageTokens: number,
  image: Meter["image"],
): number {
  if (mediaType.startsWith("image/"))
    return image({ kind: "image", url: `data:image/png;base64,${data}` });
  if (data && /^text\/|json|xml/.test(mediaType))
    return Math.ceil((data.length * 0.75) / BYTES_PER_TOKEN);
  return pageTokens * (mediaType.endsWith("/pdf") ? pagesIn(data) : 1);
}

/** A PDF that packs its objects shows no pages, and is taken to have one for this many bytes. */
const BYTES_PER_PAGE = 100_000;

function pagesIn(base64: string): number {
  try {
    const bytes = atob(base64);
    const pages = bytes.match(/\/Type\s?\/Page\b/g)?.length;
    return pages ?? Math.max(Math.round(bytes.length / BYTES_PER_PAGE), 1);
  } catch {
    return 1;
  }
}
