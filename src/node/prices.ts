/** Price data that is newer than this release. It is fetched only when the user asks. */
import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import {
  calcPrice,
  REMOTE_DATA_JSON_URL,
  updatePrices,
  type Provider,
} from "@pydantic/genai-prices";
import { InputError, messageOf } from "../base/error";
import { plural } from "../base/wording";
import { storedPricesFile } from "./cache-folder";
import { attempt, readText, writeAtomically } from "./files";

export const PRICES_URL = REMOTE_DATA_JSON_URL;

/** Call it before any model is looked up. */
export function loadStoredPrices(): void {
  const file = storedPricesFile();
  if (existsSync(file)) usePrices(readText(file), file);
}

/** Stores price data that came from `source`, and says what it has stored. */
export function storePrices(text: string, source: string): string {
  const providers = usePrices(text, source);
  const file = storedPricesFile();
  attempt({ file }, () => {
    mkdirSync(dirname(file), { recursive: true });
    writeAtomically(file, text);
  });
  return `The prices of ${plural(providers.flatMap(({ models }) => models).length, "model")} are now in ${file}.`;
}

function usePrices(text: string, file: string): Provider[] {
  try {
    const providers = JSON.parse(text) as Provider[];
    updatePrices(({ setProviderData }) => setProviderData(providers));
    if (!calcPrice({}, "gpt-4o")) throw new Error("well-known models are missing");
    return providers;
  } catch (error) {
    throw new InputError({ file }, `this is not price data of genai-prices: ${messageOf(error)}`);
  }
}
