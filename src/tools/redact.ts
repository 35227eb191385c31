/** Removes bound secrets wherever they are echoed. docs/tools.md says what is promised. */
import { visit } from "jsonc-parser";
import { isShallowEqual } from "../base/equal";
import { dig, isObject, someText, tryParseJson } from "../base/json";
import { isDistinctive, REDACTED } from "./credentials";
import { SecretFinder, type Stretch } from "./secret-finder";

/** A shorter value would match in every text, so it is ignored even if a policy calls it secret. */
const SHORTEST_WORD = 4;

/** A short secret may happen to be one of these words, which give a message its structure. */
const STRUCTURE =
  /^(?:role:(?:user|model|system|tool|assistant|developer)|type:(?:text|image|json|content|function|message|thinking|reasoning))$/;

/** An image or a signature, in which a short secret can only be chance. */
const ENCODED = /^(?:data:[\w/+.-]+;base64,)?[\w+/-]{20,}={0,2}$/;

const standsAlone = (text: string, [from, to]: Stretch) =>
  !/(?:[^\W_]|\d\.)$/.test(text.slice(Math.max(from - 2, 0), from)) &&
  !/^(?:[^\W_]|\.\d)/.test(text.slice(to, to + 2));

/**
 * The secret in base64: alone, and at each of the three offsets that it can have in a longer text.
 * There, the characters that depend on its neighbours are left off.
 */
function inBase64(secret: string): string[] {
  const bytes = new TextEncoder().encode(secret);
  const binary = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  const within = [0, 1, 2].map((before) =>
    btoa(" ".repeat(before) + binary).slice(
      Math.ceil((before * 4) / 3),
      Math.floor(((before + bytes.length) * 4) / 3),
    ),
  );
  return [btoa(binary).replace(/=+$/, ""), ...within].flatMap((text) => [
    text,
    text.replaceAll("+", "-").replaceAll("/", "_"),
  ]);
}

/** A provider refuses such reasoning if a character of it has changed. */
const isSigned = (block: unknown) =>
  (dig(block, "type") === "thinking" && !!dig(block, "signature")) ||
  !!dig(block, "providerOptions", "anthropic", "signature");

export class Redactor {
  private readonly known = new Set<string>();
  private readonly distinctive = new SecretFinder();
  /** Secrets only because the policy says so, which other text may hold by chance. */
  private readonly words = new SecretFinder(standsAlone);

  /** Takes in the value of a secret parameter. In an object, each text is judged by its own key. */
  add(name: string, value: unknown, isDeclared = false): void {
    if (Array.isArray(value)) return value.forEach((each) => this.add(name, each, isDeclared));
    if (isObject(value)) return Object.entries(value).forEach(([key, each]) => this.add(key, each));
    if (typeof value !== "string" && typeof value !== "number" && typeof value !== "bigint") return;
    const secret = String(value).trim().toWellFormed();
    if (this.known.has(secret)) return;
    if (isDistinctive(name, secret)) {
      this.known.add(secret);
      for (const spelling of [secret, secret.replaceAll(" ", "+"), ...inBase64(secret)])
        this.distinctive.add(spelling);
    } else if (isDeclared && secret.length >= SHORTEST_WORD) this.words.add(secret);
    // A server may repeat a token without its scheme, or a password without its address.
    const [, token, password] =
      /^(?:Bearer|Basic|Token) +(.+)|^[\w+]+:\/\/[^:/@]*:([^/@]+)@/i.exec(secret) ?? [];
    this.add("token", token ?? password, isDeclared && token !== undefined);
  }

  private get isEmpty(): boolean {
    return this.distinctive.isEmpty && this.words.isEmpty;
  }

  text(text: string): string {
    const words = this.words.spansIn(text);
    const isChance = words.length > 0 && ENCODED.test(text);
    return blank(text, this.distinctive.spansIn(text).concat(isChance ? [] : words));
  }

  /**
   * Redacts parsed messages, and drops signed reasoning that holds a secret. Whatever holds no
   * secret is not copied.
   */
  json<T>(value: T): T {
    return this.isEmpty ? value : (this.copy(value, (text) => this.text(text)) as T);
  }

  /**
   * Like `json`, but only for distinctive secrets. It is for definitions, fields and policies,
   * whose names and numbers are not secrets.
   */
  credentials<T>(value: T): T {
    return this.distinctive.isEmpty ? value : (this.copy(value, this.withoutDistinctive) as T);
  }

  private readonly withoutDistinctive = (text: string) =>
    blank(text, this.distinctive.spansIn(text));

  private copy(value: unknown, redact: (text: string) => string): unknown {
    const isSecret = (text: string) => redact(text) !== text;
    if (typeof value === "string") return redact(value);
    if (typeof value === "number" || typeof value === "bigint")
      return isSecret(String(value)) ? REDACTED : value;
    if (Array.isArray(value)) {
      const items = value
        .filter((item) => !isSigned(item) || !someText(item, isSecret))
        .map((item) => this.copy(item, redact));
      return isShallowEqual(value, items) ? value : items;
    }
    if (!isObject(value)) return value;
    const isStructure = (key: string, each: unknown) =>
      typeof each === "string" && each.length < 10 && STRUCTURE.test(`${key}:${each}`);
    const own = Object.entries(value);
    const entries = own.map(([key, each]): [string, unknown] => [
      this.withoutDistinctive(key),
      isStructure(key, each) ? each : this.copy(each, redact),
    ]);
    return isShallowEqual(own.flat(), entries.flat()) ? value : Object.fromEntries(entries);
  }
}

/** A secret that is a number in JSON becomes a string, so that the JSON stays valid. */
function blank(text: string, spans: Stretch[]): string {
  if (spans.length === 0) return text;
  const hasNumber = spans.some((span) => /^[\d.-]+$/.test(text.slice(...span)));
  const numbers = hasNumber ? numbersIn(text) : undefined;
  let [blanked, end] = ["", 0];
  for (const span of spans.sort(([a], [b]) => a - b)) {
    const number = numbers?.get(span[1]);
    const [from, to] = number ?? span;
    if (from >= end) blanked += text.slice(end, from) + (number ? `"${REDACTED}"` : REDACTED);
    end = Math.max(end, to);
  }
  return blanked + text.slice(end);
}

/** The numbers in a JSON object or list, by where they end. */
function numbersIn(text: string): Map<number, Stretch> {
  const numbers = new Map<number, Stretch>();
  if (typeof tryParseJson(text) !== "object") return numbers;
  visit(text, {
    onLiteralValue(value, from, length) {
      if (typeof value === "number") numbers.set(from + length, [from, from + length]);
    },
  });
  return numbers;
}
