import { dirname, join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { markdownCode, markdownTable } from "../../src/base/table";
import { say, user } from "../support/chat";
import { answer, compaction, jsonl, reply, text, typed, use } from "../support/claude-code";
import { cli } from "../support/cli";
import { editingRun } from "../support/editing";
import { scratch } from "../support/scratch";

vi.setConfig({ testTimeout: 60_000 });

const folderOf = (files) => dirname(scratch({ "notes.md": "", ...files }));
const short = (model) => ({ model, messages: [user("hello"), say("hi")] });

const spawning = {
  "s.jsonl": jsonl([
    typed("PRIVATE request about ledger_4471.csv"),
    reply("m1", [use("t1", "Task", { description: "PRIVATE", prompt: "look around" })]),
    typed([answer("t1", "done")]),
    ...compaction("Some work was done."),
    reply("m2", [text("Finished.")]),
  ]),
  "s/subagents/agent-1.jsonl": jsonl([
    typed("look around", { isSidechain: true, agentId: "1" }),
    reply("m3", [text("done")], { isSidechain: true, agentId: "1" }),
  ]).replaceAll('"uuid"', '"timestamp":"2026-01-01T00:00:00Z","uuid"'),
};

describe("check", () => {
  test("names what it cannot read, goes on with the rest, and does not pass", () => {
    const folder = folderOf({
      "a.json": "{ broken",
      "b.json": short("gpt-4o"),
      "idle.jsonl": jsonl([{ type: "summary", summary: "Nothing", leafUuid: "u0" }]),
      "runs.jsonl": jsonl([short("gpt-4o"), { no: "run" }, short("unheard-of")]),
    });
    const { status, stdout, stderr } = cli("check", folder, join(folder, "missing"));
    expect(status).toBe(2);
    expect(stderr.match(/\w+(\.jsonl?)?(?=:)/g)).toEqual(
      expect.arrayContaining(["missing", "a.json", "runs.jsonl"]),
    );
    expect(stdout).toMatch(
      /runs\.jsonl, run 3[^]*Total of 3 runs: .*\$.*\(1 unpriced\).*\nFailed, with 3 that could not be read\.\n$/,
    );
  });

  test("does not pass on a folder with no transcripts", () => {
    expect(cli("check", folderOf({}))).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringContaining("no transcripts were found"),
    });
  });

  test("counts a sub-agent's file and a trajectory's sequel once", () => {
    const trajectory = (more) => ({
      schema_version: "ATIF-v1.6",
      agent: { name: "a" },
      steps: ["user", "agent"].map((source) => ({ source, message: "hello" })),
      ...more,
    });
    const folder = folderOf({
      ...spawning,
      "t.json": trajectory({ continued_trajectory_ref: "t.cont-1.json" }),
      "t.cont-1.json": trajectory({}),
    });
    const { total, agents } = cli("check", folder, "--json").json();
    expect([total.runs, agents.length]).toEqual([2, 3]);
  });

  test("prints no text of a transcript unless asked to", () => {
    const folder = folderOf({ ...spawning, "e.json": editingRun(3) });
    const secrets = ["PRIVATE", "ledger_4471", "const total"];
    for (const form of [[], ["--json"]]) {
      const printed = (...more) => {
        const { stdout, stderr } = cli("check", folder, "--policy", "bursty", ...form, ...more);
        return secrets.filter((secret) => (stdout + stderr).includes(secret));
      };
      expect(printed()).toEqual([]);
      expect(printed("--agent", "PRIVAT")).toEqual([]);
      expect(printed("--show-text")).toEqual(secrets);
    }
  });
});

describe("compare", () => {
  const hostile = "a|`<img src=x>@all[b](c).json";
  const files = {
    [hostile]: editingRun(3),
    "b.json": editingRun(2),
    "c.json": short("unheard-of"),
  };

  test("adds up what check finds for each side", () => {
    const folder = folderOf(files);
    const { base, head, runs, unpricedRuns } = cli(
      "compare",
      folder,
      "--head",
      "bursty",
      "--json",
    ).json();
    expect(base).toMatchObject({ edits: 5, blindEdits: 0, lost: 0 });
    expect(head).toMatchObject({ edits: 5, blindEdits: 5, lost: 5 });
    expect(cli("check", folder, "--policy", "bursty", "--json").json().total).toMatchObject(head);
    expect(runs.map(({ head }) => head.blindEdits)).toEqual([3, 2, 0]);
    expect([unpricedRuns, head.cost]).toEqual([1, runs[0].head.cost + runs[1].head.cost]);
  });

  test("its Markdown keeps names as text, and says what was not read", () => {
    const folder = folderOf({ ...files, "z.json": "{" });
    const { status, stdout } = cli("compare", folder, "--head", "bursty", "--markdown");
    expect(status).toBe(2);
    expect(stdout).toContain("| Blind edits | 0 of 5 | 5 of 5 (100.0%) | +5 |");
    expect(stdout).toContain(`| \`\` ${folder}/a\\|\`<img src=x>@all[b](c).json \`\` |`);
    expect(stdout).toMatch(/Incomplete: 1 could not be read[^]*z\.json/);
  });

  test("a backslash in a name cannot end its cell", () => {
    expect(markdownTable([[markdownCode("a\\|b\nc")]])[0]).toBe("| `a\\\\\\|b c` |");
  });
});
