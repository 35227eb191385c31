import { describe, expect, test, vi } from "vitest";
import { counterFor } from "../../src/node/tokenizer";
import { presetPolicy } from "../../src/policy/parse";
import { Session } from "../../src/replay/session";
import { cacheReads, heldOut, longRuns, median, tokenPairs } from "./accuracy";

vi.setConfig({ testTimeout: 120_000 });

test.each(["openai", "anthropic"])(
  "requests to %s are counted closely without usage",
  (provider) => {
    const { medianError, close } = tokenPairs(provider);
    expect(medianError).toBeLessThanOrEqual(0.015);
    expect(close).toBeGreaterThanOrEqual(0.8);
  },
);

describe.each(longRuns())("$file", ({ format, transcript }) => {
  test("as recorded, every view is the size that was reported", () => {
    for (const replay of new Session(transcript, counterFor).replay(presetPolicy("recorded"))
      .agents) {
      const reported = replay.agent.cycles.flatMap(({ usage }) => usage?.inputTokens ?? []);
      expect(replay.outcomes.slice(0, reported.length).map(({ tokens }) => tokens)).toEqual(
        reported,
      );
    }
  });

  test("calls without usage are predicted within 1% at the median", () => {
    expect(median(heldOut(transcript))).toBeLessThanOrEqual(0.01);
  });

  if (format !== "claude-code") return;
  test("simulated cache reads match those recorded on 98% of calls", () => {
    const { calls, wrongCycles } = cacheReads(transcript);
    expect(wrongCycles.length / calls).toBeLessThanOrEqual(0.02);
  });
});
