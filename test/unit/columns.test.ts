import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { DEFAULT_POLICY } from "../../src/policy/presets";
import { defaultColumns, defaultFocus, isWhatIf } from "../../webview/columns";
import { say, toolLoop, user } from "../support/chat";
import { inspect } from "../support/inspection";

const names = (columns) => columns.map(({ name }) => name);
const loop = [user("task"), ...toolLoop(20)];
const pair = [user("go"), say("plan", "planner"), say("try", "tester"), say("more", "tester")];

test("with no policy file the record leads, untrimmed, and the default is a what-if beside it", () => {
  const { columns, frame } = inspect(loop, DEFAULT_POLICY);
  expect(names(defaultColumns(columns))).toEqual(["main as recorded", "main"]);
  expect(columns.map((column) => isWhatIf(column, columns))).toEqual([false, true]);
  const fates = frame(20, { unfolded: "all" }).rows.map(({ cells }) => cells[0].fate);
  expect(fates).not.toContain("trimmed");
  expect([true, false].map((isDefault) => defaultFocus(columns, isDefault).name)).toEqual([
    "main as recorded",
    "main",
  ]);
});

test("with no policy file, the busiest agent has the what-if", () => {
  expect(names(defaultColumns(inspect(pair, DEFAULT_POLICY).columns))).toEqual([
    "planner as recorded",
    "tester as recorded",
    "tester",
  ]);
});

test("a policy file leads", () => {
  expect(names(inspect(loop, {}).columns)).toEqual(["main"]);
});

test("no number of what-ifs hides their original", () => {
  const agents = Object.fromEntries(["a", "b", "c"].map((name) => [name, { replays: "tester" }]));
  const { columns } = inspect(pair, { agents });
  expect(names(defaultColumns(columns))).toEqual(["planner", "tester", "a", "b", "c"]);
});

test("a best-effort cache is a best case only where the log has no usage", async () => {
  const isBestCase = async (usage) =>
    (
      await inspect({
        model: "gemini-2.5-pro",
        messages: [user("go"), { ...say("ok"), usage }],
      }).books()
    ).accounts[0].cacheIsBestCase;
  expect(await Promise.all([undefined, { prompt_tokens: 9 }].map(isBestCase))).toEqual([
    true,
    false,
  ]);
});

test("the tool definitions' details are those of the column that was asked about", () => {
  const tools = ["look", "shot"].map((name) => ({ type: "function", function: { name } }));
  const { worker, position } = inspect(
    { messages: pair, tools },
    { agents: { tester: { tools: { each: { look: { hide: true } } } } } },
  );
  const shown = (column) =>
    worker.detail({ kind: "tools", column }, position(3)).blocks.map(({ label }) => label);
  expect([undefined, "planner", "tester"].map(shown)).toEqual([
    ["look", "shot"],
    ["look", "shot"],
    ["shot"],
  ]);
});

test("a recording's own column shows the record, though a policy made its views", () => {
  const recording = readFileSync("test/fixtures/version-1.transcript.jsonl", "utf8");
  const { columns } = inspect(recording, DEFAULT_POLICY);
  expect(columns.slice(0, 2).map(({ kind, showsRecord }) => [kind, showsRecord])).toEqual([
    ["recorded", true],
    ["agent", false],
  ]);
});
