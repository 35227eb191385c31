/** Everything that there is to say about a policy on one transcript. */
import type { JsonPath } from "../../base/error";
import { formatCount, plural } from "../../base/wording";
import { matches } from "../../engine/protect";
import type { Policy } from "../../policy/schema";
import { isManaged } from "../../policy/strategies";
import type { Replay } from "../../replay/replay";
import { resultOf } from "../../transcript/transcript";
import { judgeToolRules } from "../reports/tool-rule-matches";
import { diagnose } from "./diagnose";
import { brokenIn } from "./expectations";
import { attribute, type Finding } from "./finding";
import { harmOf } from "./harm";
import { needsIndexOf } from "./needs";

const SEVERITIES = ["error", "warning", "info"];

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
  const { cycle } = first;
  return [{ rule: "lost-then-needed", severity: "warning", agent: replay.name, cycle, message }];
}

/** A rule is idle if it matches nothing for any agent that it applies to. */
function unmatchedRules(replays: readonly Replay[], policy: Policy): Finding[] {
  /** By the place of each rule in the policy. A rule that has matched has no finding. */
  const findings = new Map<string, Finding | undefined>();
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
      if (isMatched || !findings.has(key)) findings.set(key, isMatched ? undefined : finding);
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
  return [...findings.values()].filter((finding) => finding !== undefined);
}
