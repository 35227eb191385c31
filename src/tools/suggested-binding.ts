import type { Binding } from "../policy/tools-schema";

/** By whole words, since `keyword`, `author` and `max_tokens` are no secrets. */
const CREDENTIAL =
  /(?:^|_)(?:AUTH|AUTHORIZATION|[A-Z]*(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?))(?:_|$)/;

/**
 * How to bind a parameter. What may be a credential is never written into a policy. One that varies
 * holds the run's own data, such as an id, which as a secret would be blanked in every message.
 */
export function suggestedBinding({
  name,
  constant,
  varies,
}: {
  name: string;
  constant?: unknown;
  varies: boolean;
}): Binding {
  const variable = name.replace(/(?<=[a-z])(?=[A-Z])|\W+/g, "_").toUpperCase();
  if (!varies && CREDENTIAL.test(variable)) return { env: variable };
  return constant === undefined ? { caller: true, secret: false } : { value: constant };
}
