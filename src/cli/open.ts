import { formatPlace, InputError } from "../base/error";
import { didYouMean } from "../base/nearest";
import { readPolicy } from "../node/read-policy";
import { readSources } from "../node/read-tools";
import { readTranscript } from "../node/read-transcript";
import { counterFor } from "../node/tokenizer";
import { policyError, type PolicyFile } from "../policy/parse";
import { RECORDING_FORMAT } from "../readers/recording-schema";
import type { AgentRun } from "../session/agent-run";
import { Session } from "../session/session";
import { warn } from "./terminal";

export interface CommonOptions {
  policy?: string;
  agent?: string;
}

/** Reads and replays what a command names. */
export function open(
  file: string,
  options: CommonOptions,
): { session: Session; agents: readonly AgentRun[]; policy: PolicyFile } {
  const given = options.policy === undefined ? undefined : readPolicy(options.policy);
  const session = new Session(readTranscript(file), counterFor, { readSources });
  const policy =
    given ?? readPolicy(session.transcript.format === RECORDING_FORMAT ? "recorded" : "bursty");
  const { agents, strays } = session.run(policy);
  // One policy may serve runs with different agents, but a what-if of nobody is a mistake.
  const orphan = strays.find(({ path }) => path.length > 2);
  if (orphan) throw policyError(policy, orphan);

  const chosen = agents.filter(({ name }) => options.agent === undefined || name === options.agent);
  if (options.agent !== undefined && chosen.length === 0) {
    const hint = didYouMean(
      options.agent,
      agents.map(({ name }) => name),
    );
    throw new InputError(
      { file },
      `--agent: there is no agent ${JSON.stringify(options.agent)}. ${hint}`,
    );
  }
  for (const stray of strays) warn(`note: ${policyError(policy, stray).message}`);
  for (const { place, message } of session.transcript.problems)
    warn(`skipped ${formatPlace(place)}: ${message}`);
  return { session, agents: chosen, policy };
}
