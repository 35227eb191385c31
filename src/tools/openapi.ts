/** Makes a tool of each operation in an OpenAPI 3.0 or 3.1 document. */
import { InputError, within } from "../base/error";
import { asArray, asObject, asString, dig, type JsonObject } from "../base/json";
import { compactSchema, describe } from "./compact-schema";
import { child, follow, type LoadNeighbour, type Located } from "./references";
import {
  defineTool,
  type HttpOperation,
  type HttpParameter,
  type SourceTool,
  type Styled,
} from "./source";

const METHODS = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];
const PLACES = ["path", "query", "header", "cookie"];

export function openApiTools(spec: Located, load: LoadNeighbour, taken: Set<string>): SourceTool[] {
  const version = spec.value.openapi ?? spec.value.swagger;
  if (!/^3(?:\.[01]\b|$)/.test(String(version))) {
    throw new InputError(
      within(spec.place, "openapi" in spec.value ? "openapi" : "swagger"),
      `OpenAPI ${String(version)} is not read; use 3.0 or 3.1`,
    );
  }
  if (spec.value.paths !== undefined && !asObject(spec.value.paths))
    throw new InputError(within(spec.place, "paths"), "expected an object of paths");
  const paths = Object.keys(asObject(spec.value.paths) ?? {}).filter((path) =>
    path.startsWith("/"),
  );
  return paths.flatMap((path) => {
    const item = follow(child(spec, "paths", path), load);
    return METHODS.filter((method) => item.value[method]).map((method) => {
      const operation = child(item, method);
      const { operationId, summary, description } = operation.value;
      const { schema, parameters, body } = inputsOf(item, operation, load);
      const http: HttpOperation = {
        method: method.toUpperCase(),
        server: serverOf([operation, item, spec]),
        path,
        parameters: [...parameters, ...credentialsOf(operation, spec, load)],
        body,
      };
      const texts = new Set([summary, description].map((text) => asString(text)?.trim()));
      const about = describe([...texts].filter(Boolean).join(". ").replace(/\.\. /, ". "));
      const name = asString(operationId) || `${method}${path.replace(/[{}]/g, "")}`;
      return { ...defineTool(name, about, schema, taken), http };
    });
  });
}

function inputsOf(item: Located, operation: Located, load: LoadNeighbour) {
  const properties = new Map<string, unknown>();
  const required: unknown[] = [];
  const add = (wanted: string, suffix: string, schema: JsonObject, isRequired: unknown) => {
    // Anthropic allows only these characters in a parameter's name.
    let key = wanted.replace(/[^\w.-]+/g, "_").slice(0, 56);
    while (properties.has(key)) key += `_${suffix}`;
    properties.set(key, schema);
    if (isRequired) required.push(key);
    return key;
  };

  // An operation's own parameter replaces its path's of the same name and place.
  const declared = [item, operation].flatMap((owner) =>
    (asArray(owner.value.parameters) ?? []).map((_, at) =>
      follow(child(owner, "parameters", at), load),
    ),
  );
  const idOf = ({ value }: Located) => JSON.stringify([value.name, value.in]);
  const unique = new Map(declared.map((parameter) => [idOf(parameter), parameter]));
  const parameters = [...unique.values()].map((parameter): HttpParameter => {
    const { value, place } = parameter;
    const [name, where = ""] = [asString(value.name), asString(value.in)];
    if (!name || !PLACES.includes(where))
      throw new InputError(
        place,
        `a parameter needs a "name", and an "in" that is one of ${PLACES.join(", ")}`,
      );
    const [mediaType] = Object.keys(asObject(value.content) ?? {});
    const schema = compactSchema(
      mediaType ? child(parameter, "content", mediaType, "schema") : child(parameter, "schema"),
      load,
    );
    const description = describe(value.description);
    const isRequired = value.required || where === "path";
    const key = add(name, where, { ...schema, ...(description && { description }) }, isRequired);
    return {
      key,
      name,
      in: where,
      style: mediaType?.includes("json") ? "json" : asString(value.style),
      explode: value.explode as boolean | undefined,
    };
  });

  const request = follow(child(operation, "requestBody"), load);
  const mediaTypes = Object.keys(asObject(request.value.content) ?? {});
  const mediaType =
    mediaTypes.find((type) => type.includes("json")) ??
    mediaTypes.find((type) => type.includes("form")) ??
    mediaTypes[0];
  let body: HttpOperation["body"];
  if (mediaType) {
    const schema = compactSchema(child(request, "content", mediaType, "schema"), load);
    const fields = Object.entries(asObject(schema.properties) ?? {});
    const isFlat =
      fields.length > 0 &&
      !schema.anyOf &&
      fields.every(([key]) => !properties.has(key) && /^[\w.-]{1,56}$/.test(key));
    const needed = request.value.required ? asArray(schema.required) : undefined;
    for (const [key, field] of isFlat ? fields : [])
      add(key, "body", asObject(field) ?? {}, needed?.includes(key));
    body = {
      mediaType,
      key: isFlat ? undefined : add("body", "body", schema, request.value.required),
      isRequired: request.value.required === true,
      styles: stylesOf(dig(request.value, "content", mediaType, "encoding")),
    };
  }
  return {
    schema: {
      type: "object",
      properties: Object.fromEntries(properties),
      ...(required.length > 0 && { required }),
    },
    parameters,
    body,
  };
}

/** A field with neither a style nor `explode` goes by its media type, and an object's is JSON. */
function stylesOf(encoding: unknown): Record<string, Styled> {
  const styles = Object.entries(asObject(encoding) ?? {}).flatMap(
    ([field, each]): [string, Styled][] => {
      const { style, explode, contentType } = asObject(each) ?? {};
      if (style !== undefined || explode !== undefined)
        return [[field, { style: asString(style), explode: explode as boolean | undefined }]];
      return asString(contentType)?.includes("json") ? [[field, { style: "json" }]] : [];
    },
  );
  return Object.fromEntries(styles);
}

function serverOf(owners: readonly Located[]): string {
  const server = owners.map(({ value }) => dig(value, "servers", 0)).find(Boolean);
  const fill = (_: string, name: string) =>
    asString(dig(server, "variables", name, "default")) ?? "";
  return (asString(dig(server, "url")) ?? "").replace(/\{(.*?)\}/g, fill);
}

/** A credential is bound by its header's or parameter's name, as any other parameter is. */
function credentialsOf(operation: Located, spec: Located, load: LoadNeighbour): HttpParameter[] {
  const names = (asArray(operation.value.security ?? spec.value.security) ?? []).flatMap((choice) =>
    Object.keys(asObject(choice) ?? {}),
  );
  return [...new Set(names)].map((scheme) => {
    const { value } = follow(child(spec, "components", "securitySchemes", scheme), load);
    if (value.type === "apiKey") {
      const name = String(value.name);
      return { key: name, name, in: String(value.in), credential: { prefix: "" } };
    }
    const prefix = /^basic$/i.test(asString(value.scheme) ?? "") ? "Basic " : "Bearer ";
    return { key: "Authorization", name: "Authorization", in: "header", credential: { prefix } };
  });
}
