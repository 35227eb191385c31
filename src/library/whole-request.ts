/** A caller's whole request, in the forms that may be sent and recorded. */
import { InputError } from "../base/error";
import { dig, type JsonObject } from "../base/json";
import { followedBy } from "../readers/exchanges/prompt";
import { pathsIn, splitRequest, type SplitRequest } from "../readers/request";
import { withoutCredentials } from "../tools/credentials";
import type { Redactor } from "../tools/redact";
import type { Format } from "./api";
import type { ParsedList } from "./parsed-list";

/** What is known of a request beside its body. */
export interface Circumstances {
  readonly format: Format;
  /** The model, for an API whose body names none. */
  readonly model?: string;
  readonly windowTokens?: number;
  /** The credentials that the request was made with, which no recording may hold. */
  readonly credentials?: readonly string[];
  readonly list?: ParsedList;
}

export interface WholeRequest extends Circumstances {
  readonly original: JsonObject;
  /** The body without bound secrets. It is the original if that has none. */
  readonly redacted: JsonObject;
  /** The redacted body without its credentials. */
  readonly recorded: JsonObject;
  readonly split: SplitRequest;
  /** Its history, or the start of that, is stored by the provider. */
  readonly isOnServer: boolean;
}

export function wholeRequest(
  original: JsonObject,
  circumstances: Circumstances,
  redactor: Redactor,
): WholeRequest {
  const { format } = circumstances;
  const paths = pathsIn(format, original);
  const cached = ["cachedContent", "cached_content"].some(
    (key) => original[key] ?? dig(original, "config", key),
  );
  const isOnServer = cached || followedBy(original) !== undefined;
  if (!isOnServer && dig(original, ...paths.list) === undefined)
    throw new InputError({ file: "request" }, `it has no ${JSON.stringify(paths.list[0])}`);

  const isText = (key: string) => key === paths.list[0] || key === paths.prompt.at(-1);
  const entries = Object.entries(original).map(
    ([key, value]) =>
      [key, isText(key) ? redactor.json(value) : redactor.credentials(value)] as const,
  );
  const isSame = entries.every(([key, value]) => value === original[key]);
  const redacted = isSame ? original : Object.fromEntries(entries);
  const recorded = withoutCredentials(redacted);
  const split = splitRequest(format, recorded);
  const model = split.model ?? circumstances.model;
  return { ...circumstances, model, original, redacted, recorded, split, isOnServer };
}
