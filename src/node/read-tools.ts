/** Reads OpenAPI and MCP files. Nothing is ever fetched. */
import { statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { isNode, LineCounter, parseDocument } from "yaml";
import { InputError, messageOf, type Place } from "../base/error";
import { asObject, dig } from "../base/json";
import { remember, rememberByValue } from "../base/remember";
import { parseJsonDocument } from "../readers/document";
import { mcpTools } from "../tools/mcp";
import { openApiTools } from "../tools/openapi";
import type { SourceTool } from "../tools/source";
import { attempt, readText } from "./files";

export const beside = (file: string, relative: string) =>
  isAbsolute(relative) ? relative : join(dirname(file), relative);

function parseYaml(file: string) {
  const lineCounter = new LineCounter();
  const yaml = parseDocument(readText(file), { lineCounter, merge: true, prettyErrors: false });
  const placeAt = (offset = 0) => {
    const { line, col: column } = lineCounter.linePos(offset);
    return { file, line, column };
  };
  return { yaml, placeAt };
}

function readData(file: string): unknown {
  const text = readText(file);
  if (/^\s*[[{]/.test(text)) return parseJsonDocument(text, file);
  const { yaml, placeAt } = parseYaml(file);
  const [error] = yaml.errors;
  if (error) throw new InputError(placeAt(error.pos[0]), `invalid YAML: ${error.message}`);
  try {
    return yaml.toJS({ maxAliasCount: 10_000 });
  } catch (cause) {
    throw new InputError({ file, line: 1 }, `invalid YAML: ${messageOf(cause)}`);
  }
}

/** YAML is a superset of JSON, so one parser finds the line in both. */
function withLine(place: Place): Place {
  const { yaml, placeAt } = parseYaml(place.file);
  const nodes = (place.path ?? []).map((_, depth, path) =>
    yaml.getIn(path.slice(0, depth + 1), true),
  );
  return { ...place, ...placeAt(nodes.filter(isNode).at(-1)?.range?.[0]) };
}

/** The tools in one file, or undefined if it is neither kind. `taken` keeps names apart across files. */
export function readToolFile(file: string, taken = new Set<string>()): SourceTool[] | undefined {
  const documentIn = remember(readData);
  const document = documentIn(file);
  const load = (relative: string, from: string) => {
    const neighbour = relative ? beside(from, relative) : from;
    return { file: neighbour, document: documentIn(neighbour) };
  };
  try {
    const isOpenApi = (dig(document, "openapi") ?? dig(document, "swagger")) !== undefined;
    return isOpenApi
      ? openApiTools({ value: asObject(document) ?? {}, place: { file } }, load, taken)
      : mcpTools(document, { file }, taken);
  } catch (error) {
    throw error instanceof InputError && error.place.line === undefined
      ? new InputError(withLine(error.place), error.reason)
      : error;
  }
}

/** The tools in a policy's sources. They are read again only when one of the files has changed. */
export function readSources(policyFile: string, sources: readonly string[]): readonly SourceTool[] {
  const files = sources.map((source) => beside(policyFile, source));
  const modifiedAt = files.map((file) => attempt({ file }, () => statSync(file).mtimeMs));
  return readVersions({ files, modifiedAt });
}

const readVersions = rememberByValue(({ files }: { files: string[]; modifiedAt: number[] }) => {
  const taken = new Set<string>();
  return files.flatMap((file) => {
    const tools = readToolFile(file, taken);
    if (!tools)
      throw new InputError(
        { file, line: 1 },
        "this is neither an OpenAPI document nor a saved MCP tools/list",
      );
    return tools;
  });
});
