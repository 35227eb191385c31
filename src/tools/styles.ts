/** OpenAPI's styles, in which a list or an object is written into an address, a header or a form. */
import { isObject, stringifyJson } from "../base/json";
import type { Styled } from "./source";

export type NameAndValue = [name: string, value: string];

export const parameterText = (value: unknown) =>
  typeof value === "string" ? value : stringifyJson(value);

export const isAbsent = (value: unknown) => value === undefined || value === null;

const DELIMITERS = new Map([
  ["spaceDelimited", "%20"],
  ["pipeDelimited", "%7C"],
]);

const entriesOf = (value: object) => Object.entries(value).filter(([, each]) => !isAbsent(each));

/** The items of a list, or the keys and values of an object in turn. */
const itemsOf = (value: unknown) =>
  (isObject(value) ? entriesOf(value).flat() : [value].flat()).map(parameterText);

/** The standard defines one level. Deeper ones are written as Stripe, Rails, PHP and `qs` read them. */
function deepPairs(name: string, value: unknown): NameAndValue[] {
  if (typeof value !== "object" || value === null) return [[name, parameterText(value)]];
  return entriesOf(value).flatMap(([key, each]) => deepPairs(`${name}[${key}]`, each));
}

/** For a query, a cookie or a form. `escape` is for the pieces, and leaves a comma between them as it is. */
export function pairsOf(
  name: string,
  value: unknown,
  { style = "form", explode = style === "form" }: Styled,
  escape: (text: string) => string,
): NameAndValue[] {
  const escaped = (pairs: NameAndValue[]) =>
    pairs.map(([key, text]): NameAndValue => [escape(key), escape(text)]);
  if (style === "json") return escaped([[name, stringifyJson(value)]]);
  if (style === "deepObject") return escaped(deepPairs(name, value));
  if (explode && isObject(value))
    return entriesOf(value).flatMap(([key, each]) => pairsOf(key, each, {}, escape));
  if (explode) return escaped(itemsOf(value).map((item) => [name, item]));
  const items = itemsOf(value).map(escape);
  return [[escape(name), items.join(DELIMITERS.get(style) ?? ",")]];
}

/** Writes a value for a path or a header. */
export function segmentOf(
  name: string,
  value: unknown,
  { style = "simple", explode = false }: Styled,
  escape: (text: string) => string,
): string {
  if (style === "json") return escape(stringifyJson(value));
  if (style === "matrix")
    return pairsOf(name, value, { explode }, escape)
      .map(([key, text]) => (text ? `;${key}=${text}` : `;${key}`))
      .join("");
  const items =
    explode && isObject(value)
      ? entriesOf(value).map(([key, each]) => `${escape(key)}=${escape(parameterText(each))}`)
      : itemsOf(value).map(escape);
  return style === "label" ? `.${items.join(explode ? "." : ",")}` : items.join(",");
}
