/** Measures our figures against what providers reported. docs/accuracy.md gives the method. */
import { readFileSync } from "node:fs";
import { readTranscript } from "../../src/node/read-transcript";
import { counterFor } from "../../src/node/tokenizer";
import { presetPolicy } from "../../src/policy/parse";
import { readValue } from "../../src/readers/document";
import { Session } from "../../src/replay/session";
import { loggedTotal } from "../../src/analysis/reports/costs";
import { hasOnlyTotals } from "../../src/replay/totals";
import { usageOf } from "../../src/transcript/transcript";
import { corpusFile, transcripts } from "./corpus";

/** A run is long when it has this many calls with usage. */
const LONG_RUN_CALLS = 80;

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const runsOf = (transcript, preset) =>
  new Session(transcript, counterFor).replay(presetPolicy(preset)).agents;

/** Counts each recorded request without its usage. */
export function tokenPairs(provider) {
  const lines = readFileSync(corpusFile(`token-pairs/${provider}.jsonl`), "utf8")
    .trim()
    .split("\n");
  const errors = lines.map((line) => {
    const { request, model, total_input_tokens: reported } = JSON.parse(line);
    const [run] = runsOf(readValue({ ...request, model }, provider), "full");
    const tokens = Math.abs(run.outcomes.at(-1).tokens - reported);
    return { tokens, share: tokens / reported };
  });
  return {
    requests: errors.length,
    medianError: median(errors.map(({ share }) => share)),
    close:
      errors.filter(({ tokens, share }) => share <= 0.05 || tokens <= 10).length / errors.length,
  };
}

export function longRuns() {
  return transcripts
    .filter(
      ({ has_usage, model_calls }) => has_usage === "yes" && Number(model_calls) >= LONG_RUN_CALLS,
    )
    .map(({ file, format }) => ({ file, format, transcript: readTranscript(corpusFile(file)) }));
}

/** Hides the usage of some calls and returns the errors in predicting it. By default, of the last 10 of every 20. */
export function heldOut(transcript, isHidden = ({ number }) => (number - 1) % 20 >= 10) {
  const hide = (cycle, step) => (isHidden(cycle, step) ? { ...cycle, usage: undefined } : cycle);
  const agents = transcript.agents.map((agent) => ({ ...agent, cycles: agent.cycles.map(hide) }));
  return runsOf({ ...transcript, agents }, "recorded").flatMap((replay) =>
    replay.agent.cycles.flatMap(({ number, usage }, step) => {
      const reported = transcript.cycles[number - 1].usage?.inputTokens;
      return reported && !usage
        ? [Math.abs(replay.outcomes[step].tokens - reported) / reported]
        : [];
    }),
  );
}

/** A prompt that grew by less than this says more of rounding than of counting. */
const LEAST_GROWTH = 200;

/** The error in counting offline what each call added to the prompt. */
export function offlineGrowth(transcript) {
  const bare = (agent) => ({
    ...agent,
    cycles: agent.cycles.map((cycle) => ({ ...cycle, usage: undefined })),
  });
  const runs = runsOf({ ...transcript, agents: transcript.agents.map(bare) }, "recorded");
  return runs.flatMap(({ outcomes }, at) => {
    const reported = transcript.agents[at].cycles.map(({ usage }) => usage?.inputTokens);
    return outcomes.flatMap(({ tokens }, step) => {
      const growth = reported[step] - reported[step - 1];
      return growth >= LEAST_GROWTH
        ? [Math.abs((tokens - outcomes[step - 1].tokens) / growth - 1)]
        : [];
    });
  });
}

/** Simulated against recorded cost, over the calls that have usage. */
export function costs(transcripts) {
  const total = { simulated: 0, recorded: 0, unpriced: 0 };
  for (const transcript of transcripts) {
    const replays = runsOf(transcript, "recorded");
    if (hasOnlyTotals(transcript)) total.recorded += loggedTotal(transcript);
    for (const { agent, bill, recordedCosts } of replays)
      agent.cycles.forEach((cycle, step) => {
        if (!usageOf(cycle)) return;
        total.simulated += bill.costs[step];
        total.recorded += recordedCosts[step];
        total.unpriced += Number(bill.costs[step] === null);
      });
  }
  return total;
}

/** Simulated against recorded cache reads, leaving out each agent's first call. */
export function cacheReads(transcript) {
  const calls = runsOf(transcript, "recorded").flatMap(({ agent, bill }) =>
    agent.cycles.flatMap(({ number, usage }, step) =>
      step > 0 && usage
        ? [
            {
              number,
              isClose:
                Math.abs(bill.cache[step].readTokens - (usage.cacheReadTokens ?? 0)) <=
                0.02 * usage.inputTokens,
            },
          ]
        : [],
    ),
  );
  return {
    calls: calls.length,
    wrongCycles: calls.filter(({ isClose }) => !isClose).map(({ number }) => number),
  };
}
