import { expect, test, vi } from "vitest";
import { tallyOf } from "../../src/analysis/spending/overview";
import { readTranscript } from "../../src/node/read-transcript";
import { readLedger } from "../../src/node/spending-read";
import { counterFor } from "../../src/node/tokenizer";
import { presetPolicy } from "../../src/policy/parse";
import { Session } from "../../src/replay/session";
import { logFolders } from "./logs";

vi.setConfig({ testTimeout: 300_000 });

const month = logFolders.find(({ name }) => name === "team-month");
const sum = (amounts) => amounts.reduce((total, amount) => total + (amount ?? 0), 0);

test.skipIf(!month)("a month's report has ccusage's input, and the inspector's cost", () => {
  const ledgers = month.files.map((file) => readLedger(file).ledger);
  const { total, by, unread } = tallyOf(ledgers, {}).report();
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
