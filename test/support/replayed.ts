import { viewOf } from "../../src/replay/replay";
import { readTranscript } from "../../src/node/read-transcript";
import { counterFor } from "../../src/node/tokenizer";
import { readPolicy } from "../../src/node/read-policy";
import { readSources } from "../../src/node/read-tools";
import { Session } from "../../src/replay/session";
import { WRITERS } from "../../src/writers/writers";
import { policyOf } from "./chat";

/** The text of every request that a replay of the recording gives, in the order of their cycles. */
export function replayedRequests(recording, policy = "recorded") {
  const session = new Session(readTranscript(recording), counterFor, { readSources });
  const file = typeof policy === "string" ? readPolicy(policy) : policyOf(policy);
  const requests = [];
  for (const run of session.replay(file).agents) {
    for (const [step, { number, sent, body }] of run.agent.cycles.entries()) {
      const view = (sent || body) && viewOf(run, step);
      if (view) requests[number - 1] = JSON.stringify(WRITERS[view.request.dialect](view));
    }
  }
  return requests;
}
