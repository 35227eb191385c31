import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { tuning } from "../../src/analysis/tuning/tune";
import { verdictOn } from "../../src/analysis/tuning/verdict";
import { counterFor } from "../../src/node/tokenizer";
import { readPolicy } from "../../src/node/read-policy";
import { Session } from "../../src/replay/session";
import { policyOf, read, toolLoop, user } from "../support/chat";
import { cli } from "../support/cli";
import { editingRun } from "../support/editing";
import { scratch } from "../support/scratch";

vi.setConfig({ testTimeout: 60_000 });

const model = "claude-sonnet-4-6";
const loop = (cycles, resultWords = 1500) => ({
  model,
  messages: [user("Explore checkout"), ...toolLoop(cycles, resultWords)],
});
const sessionOf = (run) => new Session(read(run), counterFor);
const search = (run, policy) =>
  [...tuning([sessionOf(run)], policyOf(policy), { trials: 60 })].at(-1);

test("from the recorded run it finds a cheaper policy, which leaves no edit blind", () => {
  const run = editingRun(6, { resultWords: 1500, model });
  const { baseline, ranked, front } = search(run, { extends: "recorded" });
  expect(ranked[0].cost).toBeLessThan(baseline.cost);
  expect(ranked[0]).toMatchObject({ edits: 6, blindEdits: 0, policy: { extends: "cache-aware" } });
  expect(front[0].blindEdits).toBeGreaterThan(0);
});

test("what it picks is the same whatever the window was", () => {
  const [small, large] = [200_000, 1_000_000].map((context_window) =>
    search({ ...loop(50), context_window }, { extends: "recorded" }).front.map(
      ({ policy }) => policy,
    ),
  );
  expect(small).toEqual(large);
});

test.each([
  ["may drop the task", { extends: "recent" }],
  ["is summarised for free", { extends: "summary" }],
  ["bursts back to back", { extends: "first-and-recent", window: 8000 }],
])("a policy that %s does not pass, and gives way to one that does", (_, policy) => {
  const { baseline, front } = search(loop(30), policy);
  expect(baseline.passes).toBe(false);
  expect(front.length).toBeGreaterThan(0);
  for (const { policy } of front)
    expect(verdictOn(sessionOf(loop(30)), policyOf(policy), undefined).passes).toBe(true);
});

test("it rolls to meet expect.maxTokens", () => {
  const policy = { extends: "recorded", expect: { maxTokens: 7000 } };
  expect(search(loop(30), policy).ranked[0].policy.rolling.high).toBe(7000);
});

test("given several logs it reports on those that it did not choose on, and --out keeps the user's text", () => {
  const policy = scratch({
    "in/p.context-policy.json": `{
      // Ours.
      "protect": [{ "matching": "PLAN:" }],
      "trim": { "tools": { "plan": false } },
      "tools": { "sources": ["tools.json"] }
    }`,
    "in/tools.json": { tools: [{ name: "look", inputSchema: { type: "object" } }] },
    ...Object.fromEntries([30, 40, 50].map((cycles) => [`logs/${cycles}.json`, loop(cycles)])),
  });
  const [logs, out] = ["logs", "best.json"].map((name) => join(dirname(policy), "..", name));
  const options = ["--policy", policy, "--trials", "30", "--out", out, "--json"];
  const { baseline, best, chosenOn, heldOutRuns } = cli("tune", logs, ...options).json();
  expect([chosenOn.map(({ file }) => file.slice(-7)), heldOutRuns]).toEqual([
    ["50.json", "30.json"],
    1,
  ]);
  expect(best.heldOut.cost).toBeLessThan(baseline.heldOut.cost);

  expect(readFileSync(out, "utf8")).toContain("// Ours.");
  expect(readPolicy(out).policy).toMatchObject({
    protect: [{ matching: "PLAN:" }],
    trim: { tools: { plan: false } },
  });
  const { head, runs } = cli("compare", logs, "--head", out, "--json").json();
  expect(head.cost).toBeCloseTo(best.cost, 9);
  expect(best.heldOut).toMatchObject(runs[1].head);
});

test("of many runs it keeps only a sample, and reports on all the others", () => {
  const file = scratch({
    "runs.jsonl": Array(45)
      .fill(JSON.stringify(loop(2, 5)))
      .join("\n"),
  });
  const { chosenOn, heldOutRuns } = cli("tune", file, "--trials", "2", "--json").json();
  expect([chosenOn.length, heldOutRuns]).toEqual([20, 25]);
});

test("given one log it says that the figure is in-sample, and --out never replaces a log", () => {
  const file = scratch({ "t.json": loop(5) });
  expect(cli("tune", file, "--trials", "2").stdout).toContain("In-sample");
  expect(cli("tune", file, "--out", file)).toMatchObject({ status: 2, stdout: "" });
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual(loop(5));
});
