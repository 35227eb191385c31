import type { Binding } from "../policy/tools-schema";

const CREDENTIAL = /key|token|secret|passw|auth|credential/i;

/** How to bind a parameter. What may be a credential is never written into a policy. */
export function suggestedBinding(name: string, constant: unknown): Binding {
  if (CREDENTIAL.test(name))
    return { env: name.replace(/(?<=[a-z])(?=[A-Z])|\W+/g, "_").toUpperCase() };
  return constant === undefined ? { caller: true } : { value: constant };
}
