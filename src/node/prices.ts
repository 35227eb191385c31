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
import { attempt, readText } from "./files";

export const PRICES_URL = REMOTE_DATA_JSON_URL;

const TIMEOUT_MS = 30_000;

/** Each release has its own, since a later one comes with later prices. */
const storedFile = () =>
  join(envPaths("context-inspector", { suffix: "" }).cache, `prices-${version}.json`);

/** Call it before any model is looked up. */
export function loadStoredPrices(): void {
  const file = storedFile();
  if (existsSync(file)) usePrices(readText(file), file);
}

/** Stores the price data at an address or in a file, and says where and how many models it has. */
export async function storePrices(source = PRICES_URL): Promise<{ file: string; models: number }> {
  const text = /^https?:/.test(source) ? await download(source) : readText(source);
  const providers = usePrices(text, source);
  const file = storedFile();
  attempt({ file }, () => {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.${process.pid}`, text);
    renameSync(`${file}.${process.pid}`, file);
  });
  return { file, models: providers.flatMap(({ models }) => models).length };
}

async function download(url: string): Promise<string> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return await response.text();
  } catch (error) {
    const cause = messageOf((error as Error).cause ?? error);
    throw new InputError({ file: url }, `the prices could not be fetched: ${cause}`);
  }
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
