import { readTranscript } from "../../src/node/read-transcript";
import { cacheReads, costs, heldOut, median, offlineGrowth, tokenPairs } from "./accuracy";
import { logFolders } from "./logs";

const percent = (share, digits = 1) =>
  Number.isFinite(share) ? `${(100 * share).toFixed(digits)}%` : "";
const summarised = (errors) => `${percent(median(errors))} of ${errors.length}`;

console.log("Requests that the constants were fitted to, counted offline");
console.table(
  ["openai", "anthropic"].map((provider) => {
    const { requests, medianError, close } = tokenPairs(provider);
    return { provider, requests, median: percent(medianError, 2), close: percent(close, 0) };
  }),
);

console.log("Logs that they were not fitted to");
console.table(
  logFolders.map(({ name, files }) => {
    const transcripts = files.map((file) => readTranscript(file));
    const reads = transcripts.map(cacheReads);
    const calls = reads.reduce((sum, { calls }) => sum + calls, 0);
    const { simulated, recorded } = costs(transcripts);
    const costErrors = transcripts
      .map((transcript) => costs([transcript]))
      .flatMap(({ simulated, recorded }) => (recorded ? [Math.abs(simulated / recorded - 1)] : []));
    return {
      name,
      logs: files.length,
      offline: summarised(transcripts.flatMap(offlineGrowth)),
      gaps: summarised(transcripts.flatMap((transcript) => heldOut(transcript))),
      ahead: summarised(transcripts.flatMap((each) => heldOut(each, (_, step) => step >= 10))),
      cache: `${calls - reads.flatMap(({ wrongCycles }) => wrongCycles).length} of ${calls}`,
      cost: percent(simulated / recorded - 1),
      "median log": percent(median(costErrors)),
      "worst log": percent(Math.max(...costErrors)),
    };
  }),
);
