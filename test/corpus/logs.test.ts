import { describe, expect, test, vi } from "vitest";
import { viewOf } from "../../src/replay/replay";
import { readTranscript } from "../../src/node/read-transcript";
import { counterFor } from "../../src/node/tokenizer";
import { presetPolicy } from "../../src/policy/parse";
import { Session } from "../../src/replay/session";
import { WRITERS } from "../../src/writers/writers";
import { faultsIn } from "../support/valid-request";
import { costs } from "./accuracy";
import { logFolders } from "./logs";

vi.setConfig({ testTimeout: 300_000 });

if (logFolders.length === 0) test.skip("there are no logs beside the corpus");

describe.each(logFolders)("$name", ({ files }) => {
  const transcripts = files.map((file) => readTranscript(file));

  test("every log opens whole, and no call that was made overflows", () => {
    expect(transcripts.flatMap(({ problems }) => problems)).toEqual([]);
    for (const transcript of transcripts) {
      const session = new Session(transcript, counterFor);
      for (const run of session.replay(presetPolicy("recorded")).agents) {
        const { outcomes } = run;
        expect(outcomes.filter(({ overflow }) => overflow)).toEqual([]);
        const view = viewOf(run, outcomes.length - 1);
        for (const [as, write] of Object.entries(WRITERS))
          expect(faultsIn(as, write(view))).toEqual([]);
      }
    }
  });

  test("the simulated cost is within 5% of the recorded cost", () => {
    const { simulated, recorded, unpriced } = costs(transcripts);
    expect(unpriced).toBe(0);
    expect(Math.abs(simulated / recorded - 1)).toBeLessThanOrEqual(0.05);
  });
});
