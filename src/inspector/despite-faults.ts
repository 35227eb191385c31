/** Previews as much of a policy as is valid, so that one bad value does not stop the others. */
import { withEdits } from "../policy/edits";
import { InputError, type JsonPath } from "../base/error";
import { dig, isSameJson } from "../base/json";
import { checkPolicy, parseValue, type PolicyFile } from "../policy/parse";
import type { Policy } from "../policy/schema";

/**
 * Calls `use` until it accepts the policy. Each value at fault gives way to the one in `lastValid`,
 * or else to its default. Throws if the text is no JSON object.
 */
export function despiteFaults<Result>(
  source: Omit<PolicyFile, "policy">,
  lastValid: Policy,
  use: (policy: PolicyFile) => Result,
): { result: Result; faults: InputError[] } {
  let value = parseValue(source.text, source.file) as Policy;
  const faults: InputError[] = [];
  const mended: JsonPath[] = [];
  for (;;) {
    try {
      return { result: use(checkPolicy(value, source)), faults };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const path = error.place.file === source.file ? writtenPart(error, value) : sourcesIn(value);
      if (!path?.length) throw error;
      // A fault in what stands in for a bad value is not the user's.
      const isNew = !mended.some((earlier) => isSameJson(earlier.slice(0, path.length), path));
      if (isNew) faults.push(error);
      mended.push(path);
      value = withEdits(value, [{ path, value: isNew ? dig(lastValid, ...path) : undefined }]);
    }
  }
}

/** The deepest key that is written on the way to a fault. A list is taken whole. */
function writtenPart({ place: { path = [] } }: InputError, policy: Policy): JsonPath {
  const end = path.findIndex(
    (key, at) => typeof key === "number" || dig(policy, ...path.slice(0, at + 1)) === undefined,
  );
  return end < 0 ? path : path.slice(0, end);
}

/** A fault in another file is in one that the policy names for its tools. */
function sourcesIn(policy: Policy): JsonPath | undefined {
  return [[], ...Object.keys(policy.agents ?? {}).map((name) => ["agents", name])]
    .map((section) => [...section, "tools", "sources"])
    .find((path) => dig(policy, ...path) !== undefined);
}
