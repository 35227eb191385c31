/** Findings gathered by kind across agents, with what is at stake in each. */
import { sumOf } from "../../base/collections";
import { formatCost, plural } from "../../base/wording";
import type { Comparison } from "../reports/comparison";
import { describeHarm } from "../tuning/candidates";
import type { Finding } from "./finding";

export interface FindingKind extends Pick<Finding, "rule" | "severity"> {
  readonly title: string;
  /** Whom it concerns, and its harm or price where that is known. */
  readonly stake: string;
  /** The findings of the dearest agent come first. */
  readonly findings: readonly Finding[];
}

/** What stops a run comes first, then what blinds the agent, what wastes money, and what is only idle. */
const TITLES: Record<string, string> = {
  overflow: "A view overflows the window",
  "over-budget": "A view is over budget",
  "blind-edits": "Most edits are blind",
  expect: "An expectation is broken",
  "task-left": "The task leaves the view",
  "lost-then-needed": "The agent needs what it has lost",
  "trim-costs-more": "Trimming costs more than it saves",
  "back-to-back-bursts": "Bursts come back to back",
  "low-out-of-reach": "The low mark is out of reach",
  "dominant-result": "One result crowds the view",
  "rule-matches-nothing": "A rule has no effect",
};
const ORDER = Object.keys(TITLES);

const ruleOf = ({ rule }: Finding) => rule.replace(/\..*/, "");

export function kindsOf(all: readonly Finding[], columns: readonly Comparison[]): FindingKind[] {
  const columnOf = ({ agent }: Finding) => columns.find(({ name }) => name === agent);
  const sizeOf = (finding: Finding) => columnOf(finding)?.cost ?? 0;
  const rankOf = (rule: string) => (ORDER.includes(rule) ? ORDER.indexOf(rule) : ORDER.length);
  return [...new Map(all.map((finding) => [ruleOf(finding), finding.severity]))]
    .sort(([a], [b]) => rankOf(a) - rankOf(b))
    .map(([rule, severity]) => {
      const findings = all
        .filter((each) => ruleOf(each) === rule)
        .sort((a, b) => sizeOf(b) - sizeOf(a));
      const agents = [...new Set(findings.map(({ agent }) => agent))];
      const sum = (key: "edits" | "blindEdits" | "lostThenNeeded") =>
        sumOf(findings, (finding) => columnOf(finding)?.[key] ?? 0);
      const waste = sumOf(findings, ({ waste = 0 }) => waste);
      const stake = [
        agents.length > 1 ? plural(agents.length, "agent") : agents[0],
        waste > 0 && `${formatCost(waste)} as simulated`,
        rule === "lost-then-needed" &&
          describeHarm({
            edits: sum("edits"),
            blindEdits: sum("blindEdits"),
            lost: sum("lostThenNeeded"),
          }),
      ];
      return {
        rule,
        severity,
        title: TITLES[rule] ?? rule,
        stake: stake.filter(Boolean).join(" · "),
        findings,
      };
    });
}
