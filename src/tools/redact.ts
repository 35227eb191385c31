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
    ...(token ? spellingsOf(token) : []),
  ];
}

export class Redactor {
  private readonly spellings = new Set<string>();
  private pattern: RegExp | undefined;

  /** Takes every text and number in `value` as a secret. */
  add(value: unknown): void {
    if (typeof value === "object" && value !== null)
      return Object.values(value).forEach((each) => this.add(each));
    const secret =
      typeof value === "string" || typeof value === "number" || typeof value === "bigint"
        ? String(value)
        : "";
    if (secret.length < SHORTEST_SECRET || this.spellings.has(secret)) return;
    for (const spelling of spellingsOf(secret)) this.spellings.add(spelling);
    const choices = [...this.spellings]
      .sort((a, b) => b.length - a.length)
      .map((spelling) => {
        const literal = spelling.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
        return spelling.length < SHORTEST_WITHIN_WORDS
          ? String.raw`(?<![^\W_](?<!\\[nrt]))${literal}(?![^\W_])`
          : literal;
      });
    this.pattern = new RegExp(choices.join("|"), "g");
  }

  text(text: string): string {
    if (!this.pattern) return text;
    // A secret that is a bare number in JSON becomes a string, so that the JSON stays valid.
    const isBareNumber = (found: string, at: number) =>
      /^\d+$/.test(found) &&
      /":\s*$/.test(text.slice(Math.max(at - 8, 0), at)) &&
      /^\s*[,}]/.test(text.slice(at + found.length, at + found.length + 8));
    return text.replace(this.pattern, (found, at: number) =>
      isBareNumber(found, at) ? `"${REDACTED}"` : REDACTED,
    );
  }

  /** A copy of parsed JSON with no secret in any value or key. */
  json<T>(value: T): T {
    if (!this.pattern) return value;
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
