import type { Binding } from "../policy/tools-schema";
import { namesCredential, variableFor } from "./credentials";

/**
 * How to bind a parameter. What may be a credential is never written into a policy. One that varies
 * holds the run's own data, such as an id, which as a secret would be blanked in every message.
 */
export function suggestedBinding(parameter: {
  name: string;
  constant?: unknown;
  varies: boolean;
}): Binding {
  const { name, constant, varies } = parameter;
  if (!varies && namesCredential(name)) return { env: variableFor(name) };
  return constant === undefined ? { caller: true, secret: false } : { value: constant };
}
