import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Tiktoken } from "tiktoken/lite";
import { remember } from "../base/remember";
import type { Encoding } from "../models/schema";
import { createCounter, type CountTokens } from "../tokens/counter";

/** Set by the build, which copies the rank files beside the bundles. */
declare const BUNDLED: true | undefined;

interface Ranks {
  bpe_ranks: string;
  pat_str: string;
}

const RANKS_FOLDER =
  typeof BUNDLED === "undefined"
    ? join(__dirname, "../../node_modules/tiktoken/encoders")
    : __dirname;

/** Loads an encoding when it is first needed. It has no special tokens: all text is text. */
export const counterFor = remember((encoding: Encoding): CountTokens => {
  const ranks = JSON.parse(readFileSync(join(RANKS_FOLDER, `${encoding}.json`), "utf8")) as Ranks;
  const tiktoken = new Tiktoken(ranks.bpe_ranks, {}, ranks.pat_str);
  return createCounter((text) => tiktoken.encode_ordinary(text).length, ranks.pat_str);
});
