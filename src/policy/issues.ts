/** Words what the schema found wrong, for the person who wrote the policy. */
import type * as z from "zod";
import type { JsonPath } from "../base/error";
import { asObject, dig, type JsonObject } from "../base/json";
import { didYouMean } from "../base/nearest";
import { policyJsonSchema } from "./schema";

export interface Fault {
  path: JsonPath;
  reason: string;
}

const TYPE_NAMES: Record<string, string> = {
  int: "a whole number",
  object: "an object",
  record: "an object",
  array: "a list",
  string: "text",
  boolean: "true or false",
};

export function describeIssues(
  issues: z.core.$ZodIssue[],
  policy: unknown,
  parent: JsonPath = [],
): Fault {
  // A misspelt key often causes the other issues.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  const path = [...parent, ...((issue?.path ?? []) as JsonPath)];
  const value = dig(policy, ...path);
  const fault = (expected: string) => ({
    path,
    reason: `${expected}, not ${JSON.stringify(value)}`,
  });
  switch (issue?.code) {
    case "unrecognized_keys": {
      const key = issue.keys[0] ?? "";
      const reason = `unknown key ${JSON.stringify(key)}. ${didYouMean(key, keysAllowedAt(path))}`;
      return { path: [...path, key], reason };
    }
    case "invalid_union": {
      if (issue.errors.length === 0) return { path, reason: issue.message };
      // Every union is "one fixed value, or a setting", and the setting has more to say.
      const inner = describeIssues(issue.errors.at(-1) ?? [], policy, path);
      const [fixed] = issue.errors[0] ?? [];
      if (inner.path.length > path.length || fixed?.code !== "invalid_value") return inner;
      return {
        path,
        reason: inner.reason.replace(/^must be /, `must be ${JSON.stringify(fixed.values[0])} or `),
      };
    }
    case "invalid_value":
      return fault(`must be ${issue.values.map((choice) => JSON.stringify(choice)).join(" or ")}`);
    case "invalid_type":
      return fault(`must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}`);
    case "too_small":
      if (issue.origin === "string") return { path, reason: "must not be empty" };
      return fault(`must be ${issue.inclusive ? "at least" : "above"} ${issue.minimum}`);
    case "too_big":
      return fault(
        issue.maximum === 1
          ? "must be a share from 0 to 1, such as 0.9"
          : `must be at most ${issue.maximum}`,
      );
    default:
      return { path, reason: issue?.message ?? "is not valid" };
  }
}

function keysAllowedAt(path: JsonPath): string[] {
  const setting = (schema: unknown) => asObject(dig(schema, "anyOf", 1) ?? schema) ?? {};
  const schema = path.reduce<JsonObject>(
    (at, key) => setting(dig(at, "properties", key) ?? at.items ?? at.additionalProperties),
    policyJsonSchema(),
  );
  return Object.keys(asObject(schema.properties) ?? {});
}
