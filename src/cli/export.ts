import { didYouMean } from "../base/nearest";
import { readPolicy } from "../node/read-policy";
import { exportPolicy, type TARGETS } from "../policy/export";
import { policyError } from "../policy/parse";
import { sectionFor } from "../policy/resolve";
import { printLines, warn } from "./terminal";

/** The notes go to standard error, so that the output can be saved as it is. */
export function exportCommand(options: {
  policy: string;
  to: keyof typeof TARGETS;
  agent?: string;
}): void {
  const { to, agent } = options;
  const file = readPolicy(options.policy);
  if (agent !== undefined && !sectionFor(file.policy, agent)) {
    const hint = didYouMean(agent, Object.keys(file.policy.agents ?? {}));
    const reason = `--agent: the policy has no section for ${JSON.stringify(agent)}. ${hint}`;
    throw policyError(file, { path: [], reason });
  }
  const { text, notes } = exportPolicy(file.policy, to, agent);
  printLines(text.split("\n"));
  for (const note of notes) warn(`note: ${note}`);
}
