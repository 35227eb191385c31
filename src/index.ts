import type {
  ApplyOptions,
  Context,
  ContextFetch,
  ContextOptions,
  FetchOptions,
} from "./library/api";
import * as apply from "./library/apply";
import { LiveContext } from "./library/context";
import * as relay from "./library/fetch";

export * from "./library/api";
export { InputError } from "./base/error";

/** Starts a run, or resumes the one in `options.record`. */
export function createContext<Request = Record<string, unknown>>(
  options: ContextOptions,
): Context<Request> {
  return new LiveContext<Request>(options);
}

/** What to send in place of a whole request, which is itself left as it is. Nothing is kept for the next. */
export function applyPolicy<Request extends object>(
  request: Request,
  options: ApplyOptions,
): Promise<Request> {
  return apply.applyPolicy(request, options) as Promise<Request>;
}

/** A `fetch` for any provider's client. It records each conversation, and applies a policy if given one. */
export function contextFetch(options?: FetchOptions): ContextFetch {
  return relay.contextFetch(options);
}
