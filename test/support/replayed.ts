import { viewOf } from "../../src/replay/replay";
import { readTranscript } from "../../src/node/read-transcript";
import { counterFor } from "../../src/node/tokenizer";
import { readPolicy } from "../../src/node/read-policy";
import { readSources } from "../../src/node/read-tools";
import { Session } from "../../src/replay/session";
import { WRITERS } from "../../src/writers/writers";

/** The text of every request that a replay of the recording gives, in the order of their cycles. */
export function replayedRequests(recording, policy = "recorded") {
  const session = new Session(readTranscript(recording), counterFor, { readSources });
  const requests = [];
  for (const run of session.replay(readPolicy(policy)).agents) {
    for (const [step, { number, sent }] of run.agent.cycles.entries()) {
      if (sent)
        requests[number - 1] = JSON.stringify(
          WRITERS[sent.setup.request.dialect](viewOf(run, step)),
        );
    }
  }
  return requests;
}
