import { InputError, messageOf } from "../base/error";

const TIMEOUT_MS = 30_000;

export async function download(url: string): Promise<string> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return await response.text();
  } catch (error) {
    const cause = messageOf((error as Error).cause ?? error);
    throw new InputError({ file: url }, `it could not be fetched: ${cause}`);
  }
}
