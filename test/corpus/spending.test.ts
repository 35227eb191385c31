import { expect, test, vi } from "vitest";
import { book } from "../../src/analysis/spending/book";
import { builderOf } from "../../src/analysis/spending/overview";
import { readTranscript } from "../../src/node/read-transcript";
import { readLedger } from "../../src/node/spending-read";
import { counterFor } from "../../src/node/tokenizer";
import { presetPolicy } from "../../src/policy/parse";
import { Session } from "../../src/replay/session";
import { corpusFile, transcripts } from "./corpus";
import { logFolders } from "./logs";

vi.setConfig({ testTimeout: 300_000 });

const month = logFolders.find(({ name }) => name === "team-month");
const sum = (amounts) => amounts.reduce((total, amount) => total + (amount ?? 0), 0);

test.skipIf(!month)("a month's report has ccusage's input, and the inspector's cost", () => {
  const ledgers = month.files.map((file) => readLedger(file).ledger);
  const { total, by, unread } = builderOf(ledgers, {}).report();
  expect(unread).toEqual([]);
  // As `ccusage claude daily --offline` 20.0.24 gives them.
  expect(total).toMatchObject({ inputTokens: 276_902_719, cacheReadTokens: 263_960_632 });
  expect(sum(by.content.map(({ cost }) => cost))).toBeCloseTo(total.cost, 6);

  const counted = month.files.flatMap((file) =>
    new Session(readTranscript(file), counterFor)
      .replay(presetPolicy("recorded"))
      .agents.flatMap(({ recordedCosts }) => recordedCosts),
  );
  expect(Math.abs(total.cost / sum(counted) - 1)).toBeLessThan(0.001);
});

/** The ledger of a log whose every text is counted with the tokenizer. */
function countedLedger(file) {
  const transcript = readTranscript(file);
  const { agents } = new Session(transcript, counterFor).replay(presetPolicy("recorded"));
  return { file, calls: [], runs: [book(transcript, agents, () => true)] };
}

// The month's logs are left out, since the weights of the guess were chosen by how they did there.
test.each([
  ...logFolders.filter(({ name }) => ["codex", "gemini-cli", "pi"].includes(name)),
  ...["claude-code", "codex-rollout", "gemini-cli"].map((name) => ({
    name: `corpus/${name}`,
    files: transcripts.filter(({ format }) => format === name).map(({ file }) => corpusFile(file)),
  })),
])(
  "guessed sizes split the cost of $name, and price its advice, as counted ones do",
  ({ files }) => {
    const withUsage = files.filter((file) =>
      readTranscript(file).cycles.some(({ usage }) => usage),
    );
    const guessed = builderOf(
      withUsage.map((file) => readLedger(file).ledger),
      {},
    ).report();
    const counted = builderOf(withUsage.map(countedLedger), {}).report();

    const costOf = ({ by }, kind) => by.content.find(({ name }) => name === kind)?.cost ?? 0;
    const kinds = new Set([...guessed.by.content, ...counted.by.content].map(({ name }) => name));
    const moved =
      sum([...kinds].map((kind) => Math.abs(costOf(guessed, kind) - costOf(counted, kind)))) / 2;
    expect(moved / counted.total.cost).toBeLessThan(0.015);

    expect(guessed.advice.map(({ setting }) => setting)).toEqual(
      counted.advice.map(({ setting }) => setting),
    );
    for (const [at, { saving }] of counted.advice.entries())
      expect(Math.abs(guessed.advice[at].saving / saving - 1)).toBeLessThan(0.015);
  },
);
