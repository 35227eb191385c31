import { expect, test } from "vitest";
import { cli } from "../support/cli";
import { scratch } from "../support/scratch";
import { corpusFile, transcripts } from "./corpus";

const long = transcripts.filter(
  ({ format, model_calls }) => format === "claude-code" && Number(model_calls) >= 80,
);

test.each(long)(
  "tuning $file saves a quarter of the cost and loses no more",
  { timeout: 300_000 },
  ({ file }) => {
    const { baseline, best } = cli("tune", corpusFile(file), "--policy", "bursty", "--json").json();
    expect(best.cost / baseline.cost).toBeLessThanOrEqual(0.75);
    expect(best.lostThenNeeded).toBeLessThanOrEqual(baseline.lostThenNeeded);
    const { agents } = cli(
      "replay",
      corpusFile(file),
      "--policy",
      scratch({ "p.json": best.policy }),
      "--json",
    ).json();
    expect(
      agents.flatMap(({ cycles }) => cycles).reduce((sum, { cost }) => sum + cost, 0),
    ).toBeCloseTo(best.cost, 9);
    expect(
      cli("check", corpusFile(file), "--policy", "full", "--json")
        .json()
        .agents.flatMap(({ losses }) => losses),
    ).toEqual([]);
  },
);
