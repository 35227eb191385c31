/** Asks an OpenAI-compatible endpoint for one completion. */
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../base/error";
import { asString, dig } from "../base/json";

const TIMEOUT_MS = 120_000;
const RETRIES = 4;
const FIRST_WAIT_MS = 1000;
/** A longer wait is the user's to decide on. */
const LONGEST_WAIT_MS = 60_000;
/** These say that the same request may succeed later. */
const RETRIED_STATUSES = [408, 429, 500, 502, 503, 504, 529];

export interface Endpoint {
  address: string;
  model: string;
  key?: string;
}

export async function complete(
  { address, model, key }: Endpoint,
  prompt: string,
  signal: AbortSignal,
): Promise<string> {
  const url = new URL(address);
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, "/chat/completions");
  // The error for a bad header would quote it.
  if (key && /[^ -~]/.test(key)) throw new Error("its key has a character that cannot be sent");
  const headers = new Headers({ "content-type": "application/json" });
  if (key) headers.set("authorization", `Bearer ${key}`);
  // An address with this parameter is Azure's, which takes the key in a header of its own.
  if (key && url.searchParams.has("api-version")) headers.set("api-key", key);

  for (let retries = 0; ; retries++) {
    const response = await fetch(url, {
      method: "POST",
      headers,
      body: JSON.stringify({ model, messages: [{ role: "user", content: prompt }] }),
      redirect: "error",
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    }).catch((error: Error) => {
      throw new Error(`the endpoint did not answer: ${messageOf(error.cause ?? error)}`);
    });
    if (response.ok) return replyIn(await response.json().catch(() => undefined));

    // The body of an error may quote the key, so it is not passed on.
    await response.body?.cancel();
    const waitMs = askedWaitMs(response) ?? FIRST_WAIT_MS * 2 ** retries;
    if (
      !RETRIED_STATUSES.includes(response.status) ||
      retries === RETRIES ||
      waitMs > LONGEST_WAIT_MS
    )
      throw new Error(`the endpoint answered ${response.status} ${response.statusText}`.trimEnd());
    await sleep(waitMs, undefined, { signal });
  }
}

/** Retry-After is in seconds, or is a date. */
function askedWaitMs({ headers }: Response): number | undefined {
  const asked = headers.get("retry-after") ?? "";
  const waitMs = /^[\d.]+$/.test(asked) ? 1000 * Number(asked) : Date.parse(asked) - Date.now();
  return Number.isNaN(waitMs) ? undefined : Math.max(waitMs, 0);
}

function replyIn(body: unknown): string {
  const choice = dig(body, "choices", 0);
  if (!choice) throw new Error("the endpoint's answer is not a chat completion");
  const ending = asString(dig(choice, "finish_reason"));
  if (ending && /length|max_tokens|content_filter/i.test(ending))
    throw new Error(`the reply was cut off (${ending})`);
  return asString(dig(choice, "message", "content")) ?? "";
}
