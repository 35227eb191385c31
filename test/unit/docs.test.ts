import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parsePolicy } from "../../src/policy/parse";
import { policySchema } from "../../src/policy/schema";

const pages = [
  "README.md",
  ...readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => join("docs", name)),
];

test.each(pages)("%s has valid policies and no broken links", (page) => {
  const text = readFileSync(page, "utf8");
  for (const [, policy] of text.matchAll(/```jsonc\n(.*?)```/gs)) parsePolicy(policy, page);
  const targets = [...text.matchAll(/\]\(([^)#]+)/g)].map(([, target]) =>
    join(dirname(page), target),
  );
  expect(targets.filter((target) => !existsSync(target))).toEqual([]);
});

test("the policy reference names every key", () => {
  const reference = readFileSync("docs/policy.md", "utf8");
  expect(
    Object.keys(policySchema.shape).filter(
      (key) => key !== "$schema" && !new RegExp(`[\`"]${key}\\b`).test(reference),
    ),
  ).toEqual([]);
});
