/** The policy's `expect`: what it asks of each agent, and of the agents together. */
import { totalOf } from "../../base/cost";
import type { JsonPath } from "../../base/error";
import { formatCost, formatCount, formatShare, plural } from "../../base/wording";
import { stepAt } from "../../engine/view";
import type { Settings } from "../../policy/presets";
import { sectionFor } from "../../policy/resolve";
import type { Policy } from "../../policy/schema";
import type { Replay } from "../../replay/replay";
import { describeSightings, sightingsOf } from "../visibility";
import { attribute, fixBy, placeOf, type Finding, type Observation } from "./finding";
import { totalHarm } from "./harm";

/** Without a limit of its own, a policy fails when the agent is blind more often than not. */
const MOST_BLIND_SHARE = 0.5;

/** The findings that fail `check` through `expect`, or through the limit on blind edits that holds without it. */
export function brokenIn(replays: readonly Replay[], policy: Policy): Finding[] {
  const findings = replays.flatMap((replay) =>
    [...brokenExpectations(replay)].map((observation) => attribute(replay, policy, observation)),
  );
  for (const replay of replays) {
    const own = sectionFor(policy, replay.name)?.expect;
    if (replay.kind !== "agent")
      findings.push(...brokenLimits([replay], replay.asked.expect, policy));
    else if (own) findings.push(...brokenLimits([replay], { maxBlindShare: 1, ...own }, policy));
  }

  // What the shared section expects, it also expects of the run as a whole. These findings are
  // placed by an empty policy, so that they point at the shared section and never at an agent's own.
  const agents = replays.filter(({ kind }) => kind === "agent");
  const [first] = agents;
  if (!first) return findings;
  findings.push(...brokenLimits(agents, policy.expect ?? {}, {}));
  const note = (path: JsonPath, message: string) =>
    findings.push(attribute(first, {}, broken(path, 0, message)));
  const { maxCost = Infinity, alwaysVisible = [] } = policy.expect ?? {};
  const cost = totalOf(agents.map(({ bill }) => bill.total)) ?? 0;
  if (cost > maxCost && !findings.some(({ rule }) => rule === "expect.maxCost")) {
    const message = `Together the agents cost ${formatCost(cost)} as simulated, where at most ${formatCost(maxCost)} is expected.`;
    note(["maxCost"], message);
  }
  for (const [at, text] of alwaysVisible.entries()) {
    if (agents.some(({ full }) => sightingsOf(text, full).length > 0)) continue;
    const message = `${JSON.stringify(text)} should always be visible, but no agent is ever sent it.`;
    note(["alwaysVisible", at], message);
  }
  return findings;
}

/** `path` is within `expect`. */
const broken = (path: JsonPath, step: number, message: string): Observation => ({
  rule: `expect.${path[0]}`,
  severity: "error",
  step,
  message,
  path: ["expect", ...path],
});

/** What one agent is held to by itself. */
function* brokenExpectations(replay: Replay): Generator<Observation> {
  const { agent, outcomes, full, asked, bill } = replay;
  const { maxTokens = Infinity, maxCost, alwaysVisible = [], neverVisible = [] } = asked.expect;

  const over = outcomes.filter(({ tokens }) => tokens > maxTokens);
  if (over[0]) {
    const message = `${plural(over.length, "view")} above the expected ${formatCount(maxTokens)} tokens.`;
    yield broken(["maxTokens"], outcomes.indexOf(over[0]), message);
  }
  if (maxCost !== undefined && (bill.total === null || bill.total > maxCost)) {
    const message = `The simulated cost is ${formatCost(bill.total)}, where at most ${formatCost(maxCost)} is expected.`;
    yield broken(["maxCost"], outcomes.length - 1, message);
  }

  for (const [at, text] of alwaysVisible.entries()) {
    // It is expected from the call at which it first arrives.
    const [arrival] = sightingsOf(text, full);
    const sightings = sightingsOf(text, replay);
    const [first] = sightings;
    const goneAt =
      arrival && (first && first.from <= arrival.from ? first.end?.cycle : arrival.from);
    if (!goneAt) continue;
    const message = `${JSON.stringify(text)} should always be visible, but is ${describeSightings(sightings)}.`;
    yield {
      ...broken(["alwaysVisible", at], stepAt(agent, goneAt), message),
      fix: fixBy("Protect it", ["protect"], [...asked.protect, { matching: text, latest: 1 }]),
    };
  }
  for (const [at, text] of neverVisible.entries()) {
    const sightings = sightingsOf(text, replay);
    if (!sightings[0]) continue;
    // The text may be a secret, so it is named by its place in the list.
    const message = `Item ${at + 1} of neverVisible is ${describeSightings(sightings)}.`;
    yield broken(["neverVisible", at], stepAt(agent, sightings[0].from), message);
  }
}

/** The limits that agents are held to together: cost against the recorded run, and harm. */
function* brokenLimits(
  agents: readonly Replay[],
  expect: Settings["expect"],
  policy: Policy,
): Generator<Finding> {
  const { maxCostRatio, maxLosses = Infinity, maxBlindShare = MOST_BLIND_SHARE } = expect;
  const agent = agents[0]?.name ?? "";
  const finding = (key: keyof typeof expect, message: string, cycle = 1): Finding => ({
    rule: key in expect ? `expect.${key}` : "blind-edits",
    severity: "error",
    agent,
    cycle,
    message,
    path: key in expect ? placeOf(policy, agent, ["expect", key]) : undefined,
  });

  if (maxCostRatio !== undefined) {
    const cost = totalOf(agents.map(({ bill }) => bill.total));
    const recorded = totalOf(agents.map(({ recorded }) => recorded.bill.total));
    if (cost === null || recorded === null || cost > recorded * maxCostRatio) {
      const message = `As simulated, it costs ${formatCost(cost)} and the recorded run ${formatCost(recorded)}, where at most ${formatShare(maxCostRatio)} of that is expected.`;
      yield finding("maxCostRatio", message);
    }
  }
  const { losses, edits, blindEdits } = totalHarm(agents);
  if (losses.length > maxLosses) {
    const message = `${formatCount(losses.length)} lost then needed, where at most ${formatCount(maxLosses)} may be.`;
    yield finding("maxLosses", message, losses[0]?.cycle);
  }
  if (blindEdits / edits > maxBlindShare) {
    const message = `${formatCount(blindEdits)} of ${plural(edits, "edit")} would quote text that the agent can no longer see, where at most ${formatShare(maxBlindShare)} may.`;
    yield finding("maxBlindShare", message, losses.find(({ kind }) => kind === "edit")?.cycle);
  }
}
