/** Real transcripts, kept outside the project. Its manifest says what each file holds. */
import { readFileSync } from "node:fs";
import { resolve } from "node:path";

const folder = process.env.CONTEXT_INSPECTOR_CORPUS;
if (!folder) throw new Error("Set CONTEXT_INSPECTOR_CORPUS to the folder that holds MANIFEST.tsv.");

export const corpusFile = (name) => resolve(folder, name);

const [header, ...rows] = readFileSync(corpusFile("MANIFEST.tsv"), "utf8")
  .trimEnd()
  .split("\n")
  .map((line) => line.split("\t"));

const NOT_TRANSCRIPTS = ["openapi", "mcp-tools", "token-pairs"];

export const manifest = rows.map((row) =>
  Object.fromEntries(header.map((key, at) => [key, row[at]])),
);
export const transcripts = manifest.filter(({ format }) => !NOT_TRANSCRIPTS.includes(format));
