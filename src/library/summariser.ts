import type { AgentOptions } from "./api";
import { messageOf } from "../base/error";
import { DEFAULT_INPUT_TOKENS, type Summariser } from "../summary/by-model";
import type { Redactor } from "../tools/redact";

const DEFAULT_TIMEOUT_MS = 120_000;
/** The longest that a timer can wait. */
const NEVER_MS = 2 ** 31 - 1;

/**
 * The caller's function with a time limit, which holds even if it ignores the signal. What it
 * writes or throws is recorded, so secrets are removed from both.
 */
export function summariserOf(
  { summarise, summariser = {} }: Pick<AgentOptions, "summarise" | "summariser">,
  redactor: Redactor,
): Summariser | undefined {
  if (!summarise) return undefined;
  const { model, inputTokens = DEFAULT_INPUT_TOKENS, timeoutMs = DEFAULT_TIMEOUT_MS } = summariser;

  async function write(prompt: string, maxTokens: number): Promise<unknown> {
    const controller = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const timeUp = new Promise((_, reject) => {
      timer = setTimeout(
        () => {
          reject(new Error(`it took longer than ${timeoutMs} ms`));
          controller.abort();
        },
        Math.min(timeoutMs, NEVER_MS),
      );
    });
    try {
      const task = { prompt, maxTokens, signal: controller.signal };
      return redactor.json(await Promise.race([summarise?.(task), timeUp]));
    } catch (error) {
      throw new Error(redactor.text(messageOf(error)), { cause: error });
    } finally {
      clearTimeout(timer);
    }
  }

  return { write, inputTokens, model };
}
