/** Everything that there is to say about a policy on one transcript. */
import { diagnose } from "./diagnose";
import { brokenExpectations } from "./expectations";
import type { Finding, Observation } from "./finding";
import { harmOf } from "./harm";
import { brokenLimits } from "./limits";
import { needsIndexOf } from "./needs";
import { judgeToolRules } from "../reports/tool-verdicts";
import { sightingsOf } from "../visibility";
import type { JsonPath } from "../../base/error";
import { dig } from "../../base/json";
import { formatCost, formatCount, plural } from "../../base/wording";
import { totalOf } from "../../base/cost";
import { matches } from "../../engine/protect";
import { isManaged } from "../../policy/strategies";
import type { Settings } from "../../policy/presets";
import { sectionFor } from "../../policy/resolve";
import type { Policy } from "../../policy/schema";
import { resultOf } from "../../transcript/transcript";
import type { Replay } from "../../replay/replay";

const SEVERITIES = ["error", "warning", "info"];

/** Where a setting is written: in the agent's own section if that has it, or else among the shared ones. */
function placeOf(policy: Policy, agent: string, path: JsonPath): JsonPath {
  const depth = path[0] === "protect" ? 1 : 2;
  return dig(policy.agents, agent, ...path.slice(0, depth)) === undefined
    ? path
    : ["agents", agent, ...path];
}

function attribute(
  replay: Replay,
  policy: Policy,
  { step, path, ...observation }: Observation,
): Finding {
  return {
    ...observation,
    agent: replay.name,
    cycle: replay.agent.cycles[step]?.number ?? 1,
    path: path && placeOf(policy, replay.name, path),
  };
}

/** The findings that fail `check` through `expect`, or through the limit on blind edits that holds without it. */
export function brokenIn(replays: readonly Replay[], policy: Policy): Finding[] {
  const findings = replays.flatMap((replay) =>
    [...brokenExpectations(replay)].map((observation) => attribute(replay, policy, observation)),
  );
  const agents = replays.filter(({ kind }) => kind === "agent");
  for (const replay of replays) {
    const own = sectionFor(policy, replay.name)?.expect;
    if (replay.kind !== "agent")
      findings.push(...limitFindings([replay], replay.asked.expect, policy));
    else if (own) findings.push(...limitFindings([replay], { maxBlindShare: 1, ...own }, policy));
  }
  const [first] = agents;
  if (!first) return findings;
  findings.push(...limitFindings(agents, policy.expect ?? {}, {}));
  const broken = (path: JsonPath, message: string) =>
    attribute(
      first,
      {},
      { rule: `expect.${path[0]}`, severity: "error", step: 0, message, path: ["expect", ...path] },
    );

  // What the shared section expects, it also expects of the run as a whole.
  const { maxCost = Infinity, alwaysVisible = [] } = policy.expect ?? {};
  const cost = totalOf(agents.map(({ bill }) => bill.total)) ?? 0;
  if (cost > maxCost && !findings.some(({ rule }) => rule === "expect.maxCost")) {
    findings.push(
      broken(
        ["maxCost"],
        `Together the agents cost ${formatCost(cost)} as simulated, where at most ${formatCost(maxCost)} is expected.`,
      ),
    );
  }
  alwaysVisible.forEach((text, at) => {
    const arrives = agents.some(({ full }) => sightingsOf(text, full).length > 0);
    if (!arrives)
      findings.push(
        broken(
          ["alwaysVisible", at],
          `${JSON.stringify(text)} should always be visible, but no agent is ever sent it.`,
        ),
      );
  });
  return findings;
}

function limitFindings(
  agents: readonly Replay[],
  expect: Settings["expect"],
  policy: Policy,
): Finding[] {
  const agent = agents[0]?.name ?? "";
  return Array.from(brokenLimits(agents, expect), ({ key, message, cycle = 1 }) => ({
    rule: key in expect ? `expect.${key}` : "blind-edits",
    severity: "error",
    agent,
    cycle,
    message,
    path: key in expect ? placeOf(policy, agent, ["expect", key]) : undefined,
  }));
}

/** The worst first. */
export function review(replays: readonly Replay[], policy: Policy): Finding[] {
  const steps = reviewing(replays, policy);
  for (;;) {
    const next = steps.next();
    if (next.done) return next.value;
  }
}

/** Makes a review in steps, between which a caller can do other things. */
export function* reviewing(replays: readonly Replay[], policy: Policy): Generator<void, Finding[]> {
  const own: Finding[] = [];
  for (const replay of replays) {
    for (const { steps } = needsIndexOf(replay.messages); !steps.next().done;) yield;
    for (const observation of diagnose(replay)) {
      if (observation) own.push(attribute(replay, policy, observation));
      yield;
    }
    own.push(...lossFindings(replay));
  }
  const findings = [...brokenIn(replays, policy), ...own, ...unmatchedRules(replays, policy)];
  return findings.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

function lossFindings(replay: Replay): Finding[] {
  const { losses, edits, blindEdits } = harmOf(replay);
  const [first] = losses;
  if (!first) return [];
  const values = losses.length - blindEdits;
  const kinds = [
    blindEdits > 0 && `${formatCount(blindEdits)} of ${plural(edits, "edit")} would be blind.`,
    values > 0 && `By a heuristic, ${plural(values, "value")} would be used out of sight.`,
  ];
  const message = `${kinds.filter(Boolean).join(" ")} The first loss is where message ${first.neededIn} needs message ${first.lostFrom}.`;
  return [
    {
      rule: "lost-then-needed",
      severity: "warning",
      agent: replay.name,
      cycle: first.cycle,
      message,
    },
  ];
}

/** A rule is idle if it matches nothing for any agent that it applies to. */
function unmatchedRules(replays: readonly Replay[], policy: Policy): Finding[] {
  const verdicts = new Map<string, Finding | undefined>();
  for (const replay of replays.filter(({ asked }) => isManaged(asked))) {
    const { protect, trim } = replay.settings;
    const entries = replay.history.sent.filter(({ repair }) => !repair);
    const judge = (path: JsonPath, isMatched: boolean, message: string) => {
      const finding = attribute(replay, policy, {
        rule: "rule-matches-nothing",
        severity: "warning",
        step: 0,
        message,
        path,
      });
      const key = JSON.stringify(finding.path);
      if (isMatched || !verdicts.has(key)) verdicts.set(key, isMatched ? undefined : finding);
    };
    protect.forEach((rule, at) =>
      judge(
        ["protect", at],
        entries.some((entry) => entry.source && matches(rule, entry, entry.source)),
        `The protection rule ${JSON.stringify(rule)} matches nothing.`,
      ),
    );
    for (const tool of Object.keys(trim ? trim.tools : {})) {
      judge(
        ["trim", "tools", tool],
        entries.some(({ message }) => resultOf(message)?.tool === tool),
        `trim.tools: no result is from ${JSON.stringify(tool)}.`,
      );
    }
    for (const { path, isMatched, message } of judgeToolRules(replay))
      judge(path, isMatched, message);
  }
  return [...verdicts.values()].filter((finding) => finding !== undefined);
}
