import { readFileSync } from "node:fs";
import { join } from "node:path";
import { remember } from "../base/remember";
import type { Encoding } from "../models/schema";
import { createCounter, type CountTokens } from "../tokens/counter";
import { HashTable } from "../tokens/hash-table";
import { countWith } from "../tokens/vocabulary";

/** Set by the build, which writes the vocabularies beside the bundles. */
declare const BUNDLED: true | undefined;

const FOLDER = typeof BUNDLED === "undefined" ? join(__dirname, "../../dist") : __dirname;

/** Loads an encoding when it is first needed. It has no special tokens: all text is text. */
export const counterFor = remember((encoding: Encoding): CountTokens => {
  const { buffer } = readFileSync(join(FOLDER, `${encoding}.bin`));
  const pattern = readFileSync(join(FOLDER, `${encoding}.txt`), "utf8");
  return createCounter(countWith(new HashTable(new Int32Array(buffer)), pattern));
});
