import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { sampleText } from "../../scripts/sample/run";
import { say, user } from "../support/chat";
import { cli, SAMPLE, SAMPLE_POLICY } from "../support/cli";
import { scratch } from "../support/scratch";
import { faultsIn } from "../support/valid-request";

vi.setConfig({ testTimeout: 60_000 });

test("the sample is what its script generates", () => {
  expect(readFileSync(SAMPLE, "utf8") === sampleText()).toBe(true);
});

test("the sample's policy bursts several times and never goes over budget", () => {
  const { format, problems, agents } = cli(
    "replay",
    SAMPLE,
    "--policy",
    SAMPLE_POLICY,
    "--json",
  ).json();
  expect({ format, problems }).toEqual({ format: "openai-chat", problems: [] });
  expect(agents).toMatchObject([
    { name: "planner", window: 8000, budget: 8000 },
    { name: "tester", window: 20000, budget: 19000 },
  ]);
  const cycles = agents.flatMap((agent) => agent.cycles);
  expect(cycles).toHaveLength(150);
  expect(cycles.filter(({ burst }) => burst).length).toBeGreaterThan(5);
  expect(cycles.filter(({ overBudget }) => overBudget)).toEqual([]);
  expect(cycles[0]).toMatchObject({
    cycle: 1,
    pending: false,
    fullTokens: cycles[0].tokens,
    recordedTokens: null,
    trimmed: 0,
    removed: 0,
  });
});

test("replay prints a summary and a chart for the agent asked for", () => {
  const { stdout, status } = cli("replay", SAMPLE, "--policy", SAMPLE_POLICY, "--agent", "tester");
  expect(status).toBe(0);
  expect(stdout).toMatch(/tester: gpt-4o, window 20,000[^]*overflows at cycle \d+[^]*█[^]*▲/);
  expect(stdout).not.toContain("planner");
});

test.each(["openai", "responses", "anthropic", "gemini", "ai-sdk"])(
  "view prints a valid %s request",
  (format) => {
    const request = cli(
      "view",
      SAMPLE,
      "--policy",
      SAMPLE_POLICY,
      "--cycle",
      "100",
      "--as",
      format,
    ).json();
    expect(faultsIn(format, request)).toEqual([]);
    expect(JSON.stringify(request)).toContain("Tool call result was trimmed");
    expect(JSON.stringify(request)).not.toContain("You plan a test session");
  },
);

test.each([
  [["replay", "missing.json"], "missing.json: no such file"],
  [["replay", SAMPLE, "--policy", "recnt"], 'Did you mean "recent"?'],
  [["replay", SAMPLE, "--agent", "testr"], 'Did you mean "tester"?'],
  [["view", SAMPLE, "--cycle", "151"], "the transcript has 150 cycles"],
  [["view", SAMPLE, "--cycle", "1", "--agent", "tester"], "tester makes its first call at cycle 3"],
  [["view", SAMPLE, "--cycle", "1.5"], "Expected a whole number"],
  [["view", SAMPLE, "--as", "xml"], "Allowed choices"],
])("%j is bad input", (args, message) => {
  const { status, stdout, stderr } = cli(...args);
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr.trimEnd().split("\n")).toEqual([expect.stringContaining(message)]);
});

test("a what-if of an agent that does not exist names its place in the policy", () => {
  const policy = scratch({ "p.json": { agents: { other: { replays: "nobody" } } } });
  expect(cli("replay", SAMPLE, "--policy", policy)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("p.json:4:7: agents.other.replays"),
  });
});

test("control characters in a transcript never reach the terminal", () => {
  const hostile = "\u001b]0;title\u0007\u009b2J";
  const file = scratch({ "t.json": [user(hostile), say("a", hostile), say("b", "other")] });
  const outputs = [cli("replay", file), cli("view", file)];
  for (const { stdout } of outputs) expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);
  expect(outputs[1].json().messages[0].content).toBe(hostile);
});
