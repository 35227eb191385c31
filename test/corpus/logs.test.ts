import { describe, expect, test, vi } from "vitest";
import { readTranscript } from "../../src/node/read-transcript";
import { counterFor } from "../../src/node/tokenizer";
import { presetPolicy } from "../../src/policy/parse";
import { Session } from "../../src/session/session";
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
      for (const run of session.run(presetPolicy("recorded")).agents) {
        const { outcomes } = run.replay;
        expect(outcomes.filter(({ overflow }) => overflow)).toEqual([]);
        const view = session.view(run, outcomes.length - 1);
        for (const [as, write] of Object.entries(WRITERS))
          expect(faultsIn(as, write(view))).toEqual([]);
      }
    }
  });

  const hasUsage = transcripts.some(({ cycles }) => cycles.some(({ usage }) => usage));
  test.runIf(hasUsage)("the simulated cost is within 5% of the recorded cost", () => {
    const { simulated, recorded, unpriced } = costs(transcripts);
    expect(unpriced).toBe(0);
    expect(Math.abs(simulated / recorded - 1)).toBeLessThanOrEqual(0.05);
  });
});
