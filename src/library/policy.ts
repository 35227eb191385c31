import { readPolicy } from "../node/read-policy";
import { parsePolicy, policyError, type PolicyFile } from "../policy/parse";
import { isManaged } from "../policy/strategies";
import { sectionFor, settingsFor } from "../policy/resolve";

/** A policy that a live run may use: management can be edited, but never switched off. */
export function livePolicy(source: string | object): PolicyFile {
  const file =
    typeof source === "string" ? readPolicy(source) : parsePolicy(JSON.stringify(source), "policy");
  const { policy } = file;
  // What-if agents exist only in the inspector.
  const agents = Object.keys(policy.agents ?? {}).filter(
    (name) => !sectionFor(policy, name)?.replays,
  );
  for (const agent of [undefined, ...agents]) {
    const { strategy } = settingsFor(policy, agent);
    if (isManaged({ strategy })) continue;
    const section = agent === undefined ? policy : sectionFor(policy, agent);
    const path = [
      ...(agent === undefined ? [] : ["agents", agent]),
      section?.strategy ? "strategy" : "extends",
    ];
    throw policyError(file, {
      path,
      reason: `"${strategy}" is for previews: a live agent's context has to be managed`,
    });
  }
  return file;
}
