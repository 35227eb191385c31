import { expect, test } from "vitest";
import { seeded } from "../../src/base/random";
import { cli } from "../support/cli";
import { scratch } from "../support/scratch";
import { logFolders } from "./logs";

const TUNED_ON = 10;
const teams = logFolders.filter(({ files }) => files.length >= 4 * TUNED_ON);

test.each(teams.flatMap((team) => [1, 2].map((seed) => ({ ...team, seed }))))(
  "a policy tuned on ten logs of $name saves a tenth on the others, with few blind edits (seed $seed)",
  { timeout: 300_000 },
  ({ files, seed }) => {
    const { between } = seeded(seed);
    const others = [...files];
    const tuned = Array.from(
      { length: TUNED_ON },
      () => others.splice(between(0, others.length - 1), 1)[0],
    );
    const out = scratch({ "p.json": {} });
    expect(cli("tune", ...tuned, "--out", out).status).toBe(0);
    const { base, head } = cli("compare", ...others, "--head", out, "--json").json();
    expect(head.cost / base.cost).toBeLessThanOrEqual(0.9);
    expect(head.blindEdits / head.edits).toBeLessThanOrEqual(0.05);
  },
);
