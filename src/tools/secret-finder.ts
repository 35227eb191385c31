/** Finds any of many values in a text, however each character is escaped and whatever its case. */

/** Where something starts and ends in a text. */
export type Stretch = readonly [from: number, to: number];

/** An address within a page within JSON has been escaped this many times. */
const MOST_LAYERS = 3;

/** One character as JSON, a program, a shell, an address or a page may write it. */
const ESCAPE =
  /\\(?:u[\da-f]{4}|x[\da-f]{2}|[nrt]|[^\w\s])|%[0-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f]){1,3}|&(?:#\d{1,6}|#x[\da-f]{1,5}|amp|lt|gt|quot|apos);/gi;

const NAMED: Record<string, string> = {
  "\\n": "\n",
  "\\r": "\r",
  "\\t": "\t",
  "&amp;": "&",
  "&lt;": "<",
  "&gt;": ">",
  "&quot;": '"',
  "&apos;": "'",
};

function characterOf(escape: string): string {
  if (escape.startsWith("%")) return new URLSearchParams(`c=${escape}`).get("c") ?? escape;
  const [, hex, decimal] = /^(?:\\[ux]|&#x)(\w+)|^&#(\d+)/i.exec(escape) ?? [];
  if (hex ?? decimal) return String.fromCodePoint(hex ? parseInt(hex, 16) : Number(decimal));
  return NAMED[escape.toLowerCase()] ?? escape.slice(1);
}

const unescaped = (text: string) => text.replace(ESCAPE, characterOf);

/** For each place in `unescaped(text)`, its place in `text`. */
function originsIn(text: string): Uint32Array {
  const origins = new Uint32Array(text.length + 1);
  let [from, next] = [0, 0];
  for (const { index, 0: escape } of text.matchAll(ESCAPE)) {
    while (from < index) origins[next++] = from++;
    origins.fill(from, next, (next += characterOf(escape).length));
    from += escape.length;
  }
  while (from <= text.length) origins[next++] = from++;
  return origins;
}

/** Only ASCII, since other letters may change their length with their case. */
const lowerCase = (text: string) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

/** The three characters from here as one small integer. Different ones may give the same. */
const startOf = (text: string, at: number) =>
  (((text.charCodeAt(at) | 32) << 14) ^
    ((text.charCodeAt(at + 1) | 32) << 7) ^
    (text.charCodeAt(at + 2) | 32)) &
  0x3fffffff;

const NONE: readonly number[] = [];

export class SecretFinder {
  private readonly values = new Set<string>();
  /** The lengths of the values, the longest first, by how they start. Secrets may rotate in their thousands. */
  private readonly lengths = new Map<number, number[]>();

  /** `counts` may turn down a match for what stands around it. */
  constructor(private readonly counts: (text: string, span: Stretch) => boolean = () => true) {}

  get isEmpty(): boolean {
    return this.values.size === 0;
  }

  /** Adds its unescaped forms too, since unescaping a text also unescapes what is in the value. */
  add(value: string): void {
    for (let layer = 0; layer <= MOST_LAYERS && value.length >= 3; layer++) {
      this.values.add(lowerCase(value));
      const start = startOf(value, 0);
      const lengths = this.lengths.get(start) ?? [];
      if (!lengths.includes(value.length)) {
        lengths.push(value.length);
        lengths.sort((a, b) => b - a);
        this.lengths.set(start, lengths);
      }
      value = unescaped(value);
    }
  }

  /** The stretches of text that hold a secret. They are in no order, and may overlap. */
  spansIn(text: string, layers = MOST_LAYERS): Stretch[] {
    if (this.isEmpty) return [];
    const spans = this.plainSpansIn(text);
    const inner = layers > 0 ? unescaped(text) : text;
    const escaped = inner === text ? [] : this.spansIn(inner, layers - 1);
    if (escaped.length === 0) return spans;
    const origins = originsIn(text);
    return spans.concat(escaped.map(([from, to]) => [origins[from] ?? 0, origins[to] ?? 0]));
  }

  private plainSpansIn(text: string): Stretch[] {
    const spans: Stretch[] = [];
    for (let at = 0; at < text.length; at++) {
      for (const length of this.lengths.get(startOf(text, at)) ?? NONE) {
        const span = [at, at + length] as const;
        if (span[1] > text.length || !this.values.has(lowerCase(text.slice(...span)))) continue;
        if (this.counts(text, span)) spans.push(span);
      }
    }
    return spans;
  }
}
