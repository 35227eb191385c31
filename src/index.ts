import type { Context, ContextOptions } from "./api";
import { LiveContext } from "./live/context";

export * from "./api";
export { InputError } from "./base/error";

/** Starts a run, or resumes the one in `options.record`. */
export function createContext<Request = Record<string, unknown>>(
  options: ContextOptions,
): Context<Request> {
  return new LiveContext<Request>(options);
}
