import type { Context, ContextOptions } from "./library/api";
import { LiveContext } from "./library/context";

export * from "./library/api";
export { InputError } from "./base/error";

/** Starts a run, or resumes the one in `options.record`. */
export function createContext<Request = Record<string, unknown>>(
  options: ContextOptions,
): Context<Request> {
  return new LiveContext<Request>(options);
}
