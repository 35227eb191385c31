/** Turns a call's arguments into the HTTP request that its OpenAPI operation describes. */
import type { HttpRequest } from "./api";
import { InputError } from "../base/error";
import { isObject, omit, stringifyJson, type JsonObject } from "../base/json";
import type { HttpOperation, HttpParameter } from "../tools/source";

const text = (value: unknown) => (typeof value === "string" ? value : stringifyJson(value));
const DELIMITERS: Record<string, string> = { spaceDelimited: " ", pipeDelimited: "|" };

/** A value as the name and value pairs of a query or a form. */
function pairsOf(
  {
    name,
    style = "form",
    explode = style === "form",
  }: Pick<HttpParameter, "name" | "style" | "explode">,
  value: unknown,
): [string, string][] {
  if (style === "json") return [[name, stringifyJson(value)]];
  if (isObject(value) && (explode || style === "deepObject")) {
    return Object.entries(value).map(([key, each]) => [
      style === "deepObject" ? `${name}[${key}]` : key,
      text(each),
    ]);
  }
  const items = (isObject(value) ? Object.entries(value).flat() : [value].flat()).map(text);
  return explode
    ? items.map((item) => [name, item])
    : [[name, items.join(DELIMITERS[style] ?? ",")]];
}

export function httpRequest(
  tool: string,
  operation: HttpOperation,
  args: JsonObject,
  baseUrl = operation.server,
): HttpRequest {
  const query = new URLSearchParams();
  const headers: Record<string, string> = {};
  const cookies: string[] = [];
  let { path } = operation;
  for (const parameter of operation.parameters) {
    const { key, name, credential } = parameter;
    const value = args[key];
    const simple =
      value === undefined || value === null ? undefined : [value].flat().map(text).join(",");
    if (parameter.in === "path") {
      // A dot segment would lead the request to another operation, credentials and all.
      if (!simple || /^\.\.?$/.test(simple))
        throw new InputError(
          { file: tool, path: [key] },
          "needs a value, other than dots, for its place in the path",
        );
      path = path.replaceAll(`{${name}}`, encodeURIComponent(simple));
    } else if (simple === undefined) continue;
    else if (parameter.in === "query")
      for (const pair of pairsOf(parameter, value)) query.append(...pair);
    else if (parameter.in === "cookie") cookies.push(`${name}=${encodeURIComponent(simple)}`);
    else if (/[\0\r\n]/.test(simple))
      throw new InputError({ file: tool, path: [key] }, "a header cannot hold a line break");
    else headers[name] = credential && !simple.includes(" ") ? credential.prefix + simple : simple;
  }
  if (cookies.length > 0) headers.cookie = cookies.join("; ");

  const content =
    operation.body &&
    (operation.body.key
      ? args[operation.body.key]
      : omit(
          args,
          operation.parameters.map(({ key }) => key),
        ));
  const body =
    operation.body && content !== undefined ? encode(content, operation.body.mediaType) : undefined;
  if (body) headers["content-type"] = body.mediaType;
  return {
    method: operation.method,
    url: `${baseUrl.replace(/\/+$/, "")}${path}${query.size > 0 ? `?${query.toString()}` : ""}`,
    headers,
    body: body?.text,
  };
}

function encode(content: unknown, mediaType: string): { mediaType: string; text: string } {
  if (mediaType.includes("json")) return { mediaType, text: stringifyJson(content) };
  if (!isObject(content) || !mediaType.includes("form")) return { mediaType, text: text(content) };
  const fields = Object.entries(content).flatMap(([name, value]) =>
    pairsOf({ name, style: isObject(value) ? "json" : "form" }, value),
  );
  if (!mediaType.startsWith("multipart/"))
    return { mediaType, text: new URLSearchParams(fields).toString() };
  let boundary = "context-inspector";
  while (fields.flat().some((piece) => piece.includes(boundary))) boundary += "-";
  const parts = fields.map(
    ([name, value]) =>
      `--${boundary}\r\nContent-Disposition: form-data; name="${encodeURIComponent(name)}"\r\n\r\n${value}\r\n`,
  );
  return {
    mediaType: `${mediaType}; boundary=${boundary}`,
    text: `${parts.join("")}--${boundary}--\r\n`,
  };
}
