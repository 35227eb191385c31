/** Price data that is newer than this release. It is fetched only when the user asks. */
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  calcPrice,
  REMOTE_DATA_JSON_URL,
  updatePrices,
  type Provider,
} from "@pydantic/genai-prices";
import envPaths from "env-paths";
import { version } from "../../package.json";
import { InputError, messageOf } from "../base/error";
import { plural } from "../base/wording";
import { attempt, readText } from "./files";

export const PRICES_URL = REMOTE_DATA_JSON_URL;

/** Each release has its own, since a later one comes with later prices. */
const storedFile = () =>
  join(envPaths("context-inspector", { suffix: "" }).cache, `prices-${version}.json`);

/** Call it before any model is looked up. */
export function loadStoredPrices(): void {
  const file = storedFile();
  if (existsSync(file)) usePrices(readText(file), file);
}

/** Stores price data that came from `source`, and says what it has stored. */
export function storePrices(text: string, source: string): string {
  const providers = usePrices(text, source);
  const file = storedFile();
  attempt({ file }, () => {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.${process.pid}`, text);
    renameSync(`${file}.${process.pid}`, file);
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
