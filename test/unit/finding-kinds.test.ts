import { expect, test } from "vitest";
import { kindsOf } from "../../src/analysis/findings/kinds";

test("findings are gathered by kind, with the gravest kind and the dearest agent first", () => {
  const found = (rule, agent, more = {}) => ({ rule, agent, severity: "warning", ...more });
  const findings = [
    found("rule-matches-nothing", "main"),
    found("trim-costs-more", "helper", { waste: 0.25 }),
    found("trim-costs-more", "main", { waste: 2 }),
    ...["helper", "main"].map((agent) => found("lost-then-needed", agent)),
    ...["maxCost", "maxTokens"].map((key) => found(`expect.${key}`, "main", { severity: "error" })),
  ];
  const columns = [
    { name: "helper", cost: 1, edits: 0, blindEdits: 0, lostThenNeeded: 1 },
    { name: "main", cost: 9, edits: 8, blindEdits: 2, lostThenNeeded: 3 },
  ];
  const kinds = kindsOf(findings, columns);
  expect(kinds.map(({ rule, stake }) => [rule, stake])).toEqual([
    ["expect", "main"],
    ["lost-then-needed", "2 agents · 2 of 8 edits blind, 4 lost then needed"],
    ["trim-costs-more", "2 agents · $2.25 as simulated"],
    ["rule-matches-nothing", "main"],
  ]);
  expect(kinds[2].findings.map(({ agent }) => agent)).toEqual(["main", "helper"]);
});
