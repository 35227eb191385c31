/** Removes bound secrets wherever they are echoed. */
import { isObject } from "../base/json";

const REDACTED = "[bound]";

/** Anything shorter is no secret, and removing it would damage ordinary text. */
const SHORTEST_SECRET = 4;
/** Below this, a secret is removed only where it stands as a word of its own. */
const SHORTEST_WITHIN_WORDS = 8;

/** A short secret may happen to be one of these words, which give a message its structure. */
const STRUCTURE =
  /^(?:role:(?:user|model|system|tool|assistant|developer)|type:(?:text|image|json|content|function|message|thinking|reasoning))$/;

/** How a server may write a value back: in JSON, in an address, in a page, or without its scheme. */
function spellingsOf(secret: string): string[] {
  const json = JSON.stringify(secret).slice(1, -1);
  const ascii = json.replace(
    /[^\0-~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  const url = encodeURIComponent(secret.toWellFormed());
  const html = secret
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll('"', "&quot;");
  const base64 = btoa(String.fromCharCode(...new TextEncoder().encode(secret))).replace(/=+$/, "");
  const form = new URLSearchParams({ s: secret }).toString().slice(2);
  const token = /^(?:Bearer|Basic|Token) +(.+)/i.exec(secret)?.[1];
  return [
    secret,
    json,
    json.replaceAll("/", "\\/"),
    JSON.stringify(json).slice(1, -1),
    ascii,
    url,
    form,
    html,
    base64,
    ...(token && token.length >= SHORTEST_SECRET ? spellingsOf(token) : []),
  ];
}

/** An escaped line break or tab is no part of a word. */
const ENDS_IN_WORD = /[^\W_](?<!\\[nrt])$/;

const NONE: readonly number[] = [];

/** The three characters from here as one small integer. Different ones may give the same. */
const startOf = (text: string, at: number) =>
  ((text.charCodeAt(at) << 14) ^ (text.charCodeAt(at + 1) << 7) ^ text.charCodeAt(at + 2)) &
  0x3fffffff;

export class Redactor {
  private readonly spellings = new Set<string>();
  /** The lengths of the spellings, the longest first, by how they start. Secrets may rotate in their thousands. */
  private readonly lengths = new Map<number, number[]>();

  /** Takes every text and number in `value` as a secret. */
  add(value: unknown): void {
    if (typeof value === "object" && value !== null)
      return Object.values(value).forEach((each) => this.add(each));
    const secret =
      typeof value === "string" || typeof value === "number" || typeof value === "bigint"
        ? String(value)
        : "";
    if (secret.length < SHORTEST_SECRET || this.spellings.has(secret)) return;
    for (const spelling of spellingsOf(secret)) {
      this.spellings.add(spelling);
      const start = startOf(spelling, 0);
      const lengths = this.lengths.get(start) ?? [];
      if (!lengths.includes(spelling.length))
        this.lengths.set(
          start,
          [...lengths, spelling.length].sort((a, b) => b - a),
        );
    }
  }

  text(text: string): string {
    if (this.spellings.size === 0) return text;
    let [redacted, from] = ["", 0];
    for (let at = 0; at < text.length; at++) {
      const length = this.lengthAt(text, at);
      if (length === 0) continue;
      // A secret that is a bare number in JSON becomes a string, so that the JSON stays valid.
      const isBareNumber =
        /^\d+$/.test(text.slice(at, at + length)) &&
        /":\s*$/.test(text.slice(Math.max(at - 8, 0), at)) &&
        /^\s*[,}]/.test(text.slice(at + length, at + length + 8));
      redacted += text.slice(from, at) + (isBareNumber ? `"${REDACTED}"` : REDACTED);
      at = (from = at + length) - 1;
    }
    return redacted + text.slice(from);
  }

  /** The length of the longest secret that starts here, or 0. */
  private lengthAt(text: string, at: number): number {
    for (const length of this.lengths.get(startOf(text, at)) ?? NONE) {
      const found = text.slice(at, at + length);
      if (found.length < length || !this.spellings.has(found)) continue;
      const isWithinWord =
        ENDS_IN_WORD.test(text.slice(Math.max(at - 2, 0), at)) ||
        /[^\W_]/.test(text.charAt(at + length));
      if (length >= SHORTEST_WITHIN_WORDS || !isWithinWord) return length;
    }
    return 0;
  }

  /** A copy of parsed JSON with no secret in any value or key. */
  json<T>(value: T): T {
    if (this.spellings.size === 0) return value;
    if (typeof value === "string") return this.text(value) as T;
    if (typeof value === "number" || typeof value === "bigint")
      return (this.spellings.has(String(value)) ? REDACTED : value) as T;
    if (Array.isArray(value)) return value.map((item: unknown) => this.json(item)) as T;
    if (!isObject(value)) return value;
    const isStructure = (key: string, each: unknown) =>
      typeof each === "string" && each.length < 10 && STRUCTURE.test(`${key}:${each}`);
    return Object.fromEntries(
      Object.entries(value).map(([key, each]) => [
        this.text(key),
        isStructure(key, each) ? each : this.json(each),
      ]),
    ) as T;
  }
}
