import { expect, test, vi } from "vitest";
import { totalHarm } from "../../src/analysis/findings/harm";
import { readTranscript } from "../../src/node/read-transcript";
import { counterFor } from "../../src/node/tokenizer";
import { presetPolicy } from "../../src/policy/parse";
import { Session } from "../../src/replay/session";
import { logFolders } from "./logs";

vi.setConfig({ testTimeout: 300_000 });

const { files = [] } = logFolders.find(({ name }) => name === "team-month") ?? {};
const costOf = (agents) => agents.reduce((sum, { bill }) => sum + bill.total, 0);

test.runIf(files.length > 0)("cache-aware saves on a team's month, with few blind edits", () => {
  const sessions = files.map((file) => new Session(readTranscript(file), counterFor));
  const under = (preset) => sessions.map((session) => session.replay(presetPolicy(preset)).agents);
  const [recorded, runs] = [under("recorded"), under("cache-aware")];
  const { edits, blindEdits } = totalHarm(runs.flat());
  expect(costOf(runs.flat()) / costOf(recorded.flat())).toBeLessThanOrEqual(0.88);
  expect(blindEdits / edits).toBeLessThanOrEqual(0.03);

  const ratios = runs.map((run, at) => costOf(run) / costOf(recorded[at]));
  expect(Math.max(...ratios)).toBeLessThanOrEqual(1.1);
  expect(ratios.filter((ratio) => ratio > 1.02).length).toBeLessThanOrEqual(runs.length / 20);
});
