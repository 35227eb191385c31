import { readTranscript } from "../../src/node/read-transcript";
import { counterFor } from "../../src/node/tokenizer";
import { report } from "../../src/analysis/reports/replay-json";
import { Session } from "../../src/replay/session";
import { policyOf, replayWords } from "./chat";
import { jsonl } from "./claude-code";
import { scratch } from "./scratch";

export const readLines = (records, others = {}) =>
  readTranscript(scratch({ "s.jsonl": jsonl(records), ...others }));

export const callers = ({ cycles }) => cycles.map(({ agent }) => agent);
export const inputTokens = ({ cycles }) => cycles.map(({ usage }) => usage?.inputTokens);

/** The first word of each message in an agent's last view. */
export const lastView = (transcript, policy = {}, agent?) =>
  replayWords(transcript, policy, { agent }).view();
export const asRecorded = (transcript, agent?) =>
  lastView(transcript, { extends: "recorded" }, agent);

/** What `replay --json` would print under two policies. */
export function replayed(transcript, earlier?) {
  const session = new Session(transcript, counterFor, { earlier });
  const reports = [{ window: 400 }, { extends: "recorded" }].map((policy) =>
    report(transcript, session.replay(policyOf(policy)).agents),
  );
  return { session, reports };
}

/** The same at each of the agent's calls, with a space between the words. */
export function viewsAsRecorded(transcript, agent?) {
  const { outcomes, view } = replayWords(transcript, { extends: "recorded" }, { agent });
  return outcomes.map((_, step) => view(step + 1).join(" "));
}

/** Who or what put in each message in the user's role. */
export const inputKinds = ({ messages }) =>
  messages
    .filter(({ role }) => role === "user")
    .map(({ typed, injected }) => [typed && "typed", injected].filter(Boolean).join());
