/** How figures and foreign text are written, the same in the editor and the terminal. */

/** `Intl` takes 10 ms to start, which is much of a short command. */
export const formatCount = (count: number) =>
  String(Math.round(count * 1000) / 1000).replace(/(?<!\.\d*)\B(?=(?:\d{3})+(?!\d))/g, ",");

/** 950, 28.9k, 200k, 1.05M. */
export function formatShort(count: number): string {
  if (Math.abs(count) < 1000) return String(Math.round(count));
  const [size, suffix] = Math.abs(count) < 999_500 ? [1e3, "k"] : [1e6, "M"];
  return `${Number((count / size).toPrecision(3))}${suffix}`;
}

export const formatShare = (share: number) => `${Math.round(share * 100)}%`;

/** Dollars, to the cent or to two figures. An unknown price is never shown as zero. */
export function formatCost(dollars: number | null): string {
  if (dollars === null) return "unknown";
  return `$${dollars >= 0.1 || dollars === 0 ? dollars.toFixed(2) : dollars.toFixed(1 - Math.floor(Math.log10(dollars)))}`;
}

/** "now", "5 min", "3 h", "12 d". */
export function formatAge(milliseconds: number): string {
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 60) return minutes < 1 ? "now" : `${minutes} min`;
  return minutes < 1440 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / 1440)} d`;
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** "a", "a and b", "a, b and c". */
export function listOf(items: readonly (string | number)[]): string {
  return [items.slice(0, -1).join(", "), items.at(-1)]
    .filter((piece) => piece !== "")
    .join(" and ");
}

/** The start of a text, on one line. */
export function excerpt(text: string, length: number): string {
  const line = text
    .trimStart()
    .slice(0, length * 4)
    .replace(/\s+/g, " ")
    .trimEnd();
  return line.length > length ? `${line.slice(0, length - 1)}…` : line;
}

/** Shortens text. Of a path it keeps the end, from a whole folder on where it can. */
export function shorten(text: string, length: number): string {
  if (text.length <= length || !/^\S*[/\\]\S*$/.test(text)) return excerpt(text, length);
  return `…${text.slice(1 - length).replace(/^[^/\\]*(?=[/\\].)/, "")}`;
}

/** A run has a number if its file holds several. */
export const runLabel = ({ file, run }: { file: string; run?: number | undefined }) =>
  run ? `${file}, run ${run}` : file;
