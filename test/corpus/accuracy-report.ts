import { cacheReads, heldOut, longRuns, tokenPairs } from "./accuracy";

const percent = (share, digits = 2) => `${(100 * share).toFixed(digits)}%`;

function print(title, rows) {
  console.log(`\n${title}`);
  console.table(Object.fromEntries(rows));
}

const runs = longRuns();

print(
  "Requests counted offline",
  ["openai", "anthropic"].map((provider) => {
    const { requests, medianError, close } = tokenPairs(provider);
    return [
      provider,
      {
        requests,
        "median error": percent(medianError),
        "within 5% or 10 tokens": percent(close, 0),
      },
    ];
  }),
);

for (const [title, isHidden] of [
  ["Usage hidden on the last 10 of every 20 calls", undefined],
  ["Usage hidden after each agent's 10th call", (_, step) => step >= 10],
]) {
  print(
    title,
    runs.map(({ file, transcript }) => {
      const { calls, medianError, worstError } = heldOut(transcript, isHidden);
      return [
        file,
        { calls, "median error": percent(medianError), "worst error": percent(worstError, 1) },
      ];
    }),
  );
}

print(
  "Simulated cache reads within 2% of the prompt of those recorded",
  runs.map(({ file, transcript }) => {
    const { calls, wrongCycles } = cacheReads(transcript);
    return [
      file,
      {
        calls,
        right: percent(1 - wrongCycles.length / calls, 1),
        "first wrong cycles": wrongCycles.slice(0, 8).join(" "),
      },
    ];
  }),
);
