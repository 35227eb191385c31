/** Turns a call's arguments into the HTTP request that its OpenAPI operation describes. */
import type { HttpRequest } from "./api";
import { InputError } from "../base/error";
import { isObject, omit, stringifyJson, type JsonObject } from "../base/json";
import type { HttpOperation } from "../tools/source";
import { parameterText, isAbsent, pairsOf, segmentOf, type NameAndValue } from "../tools/styles";

type Body = NonNullable<HttpOperation["body"]>;

const asIs = (text: string) => text;
const inAddress = (text: string) => encodeURIComponent(text.toWellFormed());
const inForm = (text: string) => inAddress(text).replaceAll("%20", "+");
const joined = (pairs: NameAndValue[], separator: string) =>
  pairs.map((pair) => pair.join("=")).join(separator);

export function httpRequest(
  tool: string,
  operation: HttpOperation,
  args: JsonObject,
  baseUrl = operation.server,
): HttpRequest {
  const [query, cookies]: [NameAndValue[], NameAndValue[]] = [[], []];
  const headers: Record<string, string> = {};
  let { path } = operation;
  for (const parameter of operation.parameters) {
    const { key, name, credential } = parameter;
    const [value, place] = [args[key], { file: tool, path: [key] }];
    if (parameter.in === "path") {
      const segment = isAbsent(value) ? "" : segmentOf(name, value, parameter, inAddress);
      // A dot segment would lead the request to another operation, credentials and all.
      if (/^\.{0,2}$/.test(segment))
        throw new InputError(place, "needs a value, other than dots, for its place in the path");
      path = path.replaceAll(`{${name}}`, segment);
    } else if (isAbsent(value)) continue;
    else if (parameter.in === "query") query.push(...pairsOf(name, value, parameter, inForm));
    else if (parameter.in === "cookie") cookies.push(...pairsOf(name, value, parameter, inAddress));
    else {
      // A key read from a file often ends in a line break.
      const text = segmentOf(name, value, parameter, asIs).trim();
      if (/[\0\r\n]/.test(text)) throw new InputError(place, "a header cannot hold a line break");
      headers[name] = credential && !text.includes(" ") ? credential.prefix + text : text;
    }
  }
  if (cookies.length > 0) headers.cookie = joined(cookies, "; ");

  const { method, body: declared } = operation;
  const content = contentOf(operation, args);
  let body: string | undefined;
  if (declared && content !== undefined) {
    // `fetch` refuses a body here, and servers that describe one also read it from the query.
    if (method !== "GET" && method !== "HEAD")
      [headers["content-type"], body] = encode(content, declared);
    else if (isObject(content)) query.push(...fieldsOf(content, declared, inForm));
  }
  const search = query.length > 0 ? `?${joined(query, "&")}` : "";
  return { method, url: `${baseUrl.replace(/\/+$/, "")}${path}${search}`, headers, body };
}

function contentOf({ body, parameters }: HttpOperation, args: JsonObject): unknown {
  if (body?.key) return args[body.key];
  const rest = omit(
    args,
    parameters.map(({ key }) => key),
  );
  return body?.isRequired || Object.keys(rest).length > 0 ? rest : undefined;
}

function fieldsOf(content: JsonObject, { styles }: Body, escape: typeof asIs): NameAndValue[] {
  return Object.entries(content).flatMap(([name, value]) => {
    const style = Object.hasOwn(styles, name) ? styles[name] : undefined;
    const usual = isObject(value) ? { style: "json" } : {};
    return isAbsent(value) ? [] : pairsOf(name, value, style ?? usual, escape);
  });
}

function encode(content: unknown, body: Body): [mediaType: string, text: string] {
  const { mediaType } = body;
  if (mediaType.includes("json")) return [mediaType, stringifyJson(content)];
  if (!isObject(content) || !mediaType.includes("form")) return [mediaType, parameterText(content)];
  if (!mediaType.startsWith("multipart/"))
    return [mediaType, joined(fieldsOf(content, body, inForm), "&")];
  const fields = fieldsOf(content, body, asIs);
  let boundary = "context-inspector";
  while (fields.flat().some((piece) => piece.includes(boundary))) boundary += "-";
  const parts = fields.map(
    ([name, value]) =>
      `--${boundary}\r\nContent-Disposition: form-data; name="${name.replace(/["\r\n]/g, inAddress)}"\r\n\r\n${value}\r\n`,
  );
  return [`${mediaType}; boundary=${boundary}`, `${parts.join("")}--${boundary}--\r\n`];
}
