/** Tells credentials from ordinary values, by their names, their looks and their places in a request. */
import { asArray, asObject, dig, isObject, mapValues } from "../base/json";

export const REDACTED = "[bound]";

/** It matches whole words, since `keyword`, `author` and `max_tokens` are no secrets. */
const CREDENTIAL_NAME =
  /(?:^|_)(?:AUTH|AUTHORIZATION|COOKIE|[A-Z]*(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?))(?:_|$)/;

/** A parameter's name as that of an environment variable. */
export const variableFor = (name: string) =>
  name.replace(/(?<=[a-z])(?=[A-Z])|\W+/g, "_").toUpperCase();

export const namesCredential = (name: string) => CREDENTIAL_NAME.test(variableFor(name));

const WORD_OR_NUMBER = /^(?:\p{Lu}?\p{Ll}*|\p{Lu}+|\d+)$/u;

/** Whether text that holds this value can only be an echo of it. docs/tools.md states the lengths. */
export function isDistinctive(name: string, value: string): boolean {
  if (value.length < 8) return false;
  if (value.length >= 16) return true;
  const pieces = value.split(/[-_./: ]/);
  if (!pieces.every((piece) => WORD_OR_NUMBER.test(piece))) return true;
  if (pieces.length === 1) return false;
  return /\d{5}/.test(value) || (value.length >= 10 && namesCredential(name));
}

/** With these a provider signs in to a remote MCP server, or a gateway to a provider. */
const SIGN_IN_KEYS = ["authorization_token", "authorization", "api_key"];
const HEADER_KEYS = ["headers", "extra_headers"];
/** Only these lead to such a key. In a tool's schema, the same word is the name of a parameter. */
const HOLDER_KEYS = ["tools", "mcp_servers", "mcpServers", "streamableHttpTransport", "config"];

/** A request, or its fields or tools, as they may be recorded. */
export function withoutCredentials<T>(value: T): T {
  if (Array.isArray(value)) return value.map(withoutCredentials) as T;
  if (!isObject(value)) return value;
  const blank = (key: string, each: unknown) => {
    if (SIGN_IN_KEYS.includes(key) && typeof each === "string") return REDACTED;
    if (HEADER_KEYS.includes(key) && isObject(each)) return mapValues(each, () => REDACTED);
    return HOLDER_KEYS.includes(key) ? withoutCredentials(each) : each;
  };
  return mapValues(value, blank) as T;
}

/** A server's address may hold its key, and no model reads it. */
const RESTORED_KEYS = [...SIGN_IN_KEYS, ...HEADER_KEYS, "url", "server_url"];

/** A request made from what was recorded, with the credentials of the caller's own put back. */
export function withCredentials<T>(request: T, own: unknown): T {
  if (Array.isArray(request))
    return request.map((item: unknown, at) =>
      withCredentials(item, counterpart(item, at, asArray(own) ?? [])),
    ) as T;
  if (!isObject(request) || !isObject(own)) return request;
  return mapValues(request, (key, each) => {
    if (RESTORED_KEYS.includes(key)) return own[key] ?? each;
    return HOLDER_KEYS.includes(key) ? withCredentials(each, own[key]) : each;
  }) as T;
}

/** Rules may hide and add tools, so an entry is found by what it is called where it can be. */
function counterpart(item: unknown, at: number, own: readonly unknown[]): unknown {
  const label = (each: unknown) =>
    dig(each, "server_label") ?? dig(each, "name") ?? dig(each, "mcpServers", 0, "name");
  return asObject(own.find((each) => label(item) && label(each) === label(item))) ?? own[at];
}
