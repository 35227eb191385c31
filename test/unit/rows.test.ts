import { appendFileSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { codingLog } from "../../scripts/sample/coding";
import { faultInCount, parseCount } from "../../src/inspector/counts";
import { DEFAULT_POLICY } from "../../src/policy/presets";
import { defaultColumns, defaultFocus } from "../../webview/columns";
import { call, result, say, toolLoop, user } from "../support/chat";
import { answer, jsonl, reply, text, typed, use } from "../support/claude-code";
import { inspect } from "../support/inspection";

const exchange = (tool, args, output = "ok") =>
  inspect([user("go"), call("a", tool, JSON.stringify(args)), result("a", output)]);
const PATCH =
  "*** Begin Patch\n*** Update File: src/a.py\n@@\n keep\n-old\n+new\n+more\n*** End Patch";
const edit = (added, removed) => ({ added, removed });

test.each([
  [
    "Read",
    { offset: 3, file_path: "cmd/explain.go" },
    { label: "Read", text: "explain.go", aside: "cmd" },
  ],
  [
    "shell",
    { command: ["bash", "-lc", "go test ./..."] },
    { text: "go test ./...", edit: undefined },
  ],
  ["Grep", { pattern: "parse", path: "cmd" }, { text: "parse", aside: "in cmd" }],
  [
    "mcp__linear__get_issue",
    { number: 7, full: true },
    { label: "linear · get_issue", text: "number: 7, full: true" },
  ],
  [
    "Edit",
    { replace_all: false, file_path: "a.ts", old_string: "a\nb\nc", new_string: "a\nx\ny\nc" },
    { text: "a.ts", edit: edit(2, 1) },
  ],
  [
    "edit",
    {
      path: "a.ts",
      edits: [
        { oldText: "a", newText: "b" },
        { oldText: "-c", newText: "" },
      ],
    },
    { edit: edit(1, 2) },
  ],
  [
    "write_file",
    { description: "New", path: "a.md", content: "one\ntwo\n" },
    { text: "a.md", edit: edit(2, 0) },
  ],
  ["apply_patch", { input: PATCH }, { text: "a.py", edit: edit(2, 1) }],
  [
    "replace_in_file",
    { path: "a.c", diff: "<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE" },
    { edit: edit(1, 1) },
  ],
  ["send_message", { to: "Ann", content: "Hello" }, { text: "Ann", edit: undefined }],
])("a call to %s with %j reads as an action", (tool, args, gist) => {
  const { label, text, aside, edit } = exchange(tool, args).frame(2).rows[1].transcript;
  expect({ label, text, aside, edit }).toMatchObject(gist);
});

test.each([
  ["updated", { text: "updated" }],
  [
    "     1→package main\n     2→\n     3→func a()",
    { text: "3 lines", aside: "package main func a()" },
  ],
  [
    "Exit code: 2\nWall time: 1 seconds\nOutput:\nno such file",
    { label: "Failed", text: "no such file" },
  ],
  [
    "Exit code: 0\nOutput:\nExit code: 1 is what it prints",
    { text: "Exit code: 1 is what it prints" },
  ],
  ['{"output":"a\\nb\\n","metadata":{"exit_code":0}}', { text: "2 lines", aside: "a b" }],
  ['[{"id":1,"tags":[1,2]},{"id":2}]', { text: "2 items", aside: "id: 1, tags: 2 items" }],
  ["", { text: "(empty)" }],
])("the result %j reads as its outcome", (output, gist) => {
  const { label, text, aside } = exchange("run", {}, output).frame(2).rows[2].transcript;
  expect({ label, text, aside }).toEqual(gist);
});

test("an edit is a diff in the details, and two sides for an editor", () => {
  const { worker, position } = exchange("Edit", {
    file_path: "src/a.ts",
    old_string: "a\nb",
    new_string: "a\nc",
  });
  const row = { kind: "message", index: 1 };
  expect(worker.detail(row, position(2)).blocks[0]).toEqual({
    label: "src/a.ts",
    text: " a\n-b\n+c",
    isDiff: true,
  });
  expect(worker.documentOf(row, position(2))).toEqual({
    name: "Message 2, a.ts",
    before: "a\nb\n",
    text: "a\nc\n",
  });
});

/** Two sub-agents, whose messages alternate in the log. */
function parallel() {
  const task = (id) => use(id, "Task", { description: id, prompt: `Look into the ${id} side.` });
  const of = (agentId) => ({ isSidechain: true, agentId });
  const both = (write) => ["left", "right"].map(write);
  return jsonl([
    typed("go"),
    reply("m1", both(task)),
    ...both((id) => typed(`Look into the ${id} side.`, of(id))),
    ...[1, 2].flatMap((n) => [
      ...both((id) => reply(`${id}${n}`, [use(`${id}${n}`)], of(id))),
      ...both((id) => typed([answer(`${id}${n}`, "found")], of(id))),
    ]),
    ...both((id) => reply(`${id}3`, [text("done")], of(id))),
    typed(both((id) => answer(id, "report"))),
    reply("m2", [text("finished")]),
  ]);
}

test("a sub-agent's work sits under its call, open only while it works", () => {
  const { frame } = inspect(parallel(), DEFAULT_POLICY);
  const outline = (cycle) =>
    frame(cycle).rows.map(
      ({ id, depth, number, transcript }) =>
        `${"  ".repeat(depth)}${id ? number : (transcript.label ?? "fold")}`,
    );
  expect(outline(8)).toEqual(["1", "2", "left", "right", "15", "16", "17"]);
  expect(outline(4).slice(0, 8)).toEqual(["1", "2", "left", "  3", "  5", "  7", "  9", "right"]);
  expect(frame(4).nowRow).toBe(6);
  const { rows, sought } = frame(8, { firstRow: { message: 5 } });
  expect(rows[sought.row]).toMatchObject({ number: "6", depth: 1 });
});

test.each([
  ["parallel", parallel()],
  ["the sample", codingLog()],
])("with sub-agents (%s), every message is listed once and each column adds up", (_, log) => {
  const { frame, reading } = inspect(log, { window: 30_000 });
  const { cycleCount, messageCount } = reading.transcript;
  for (let cycle = 1; cycle <= cycleCount; cycle++) {
    const listed = frame(cycle, { unfolded: "all" }).rows.flatMap(({ id }) => id?.index ?? []);
    expect(listed.toSorted((a, b) => a - b)).toEqual([...Array(messageCount).keys()]);
    const { rows, gauges } = frame(cycle);
    gauges.forEach((gauge, column) => {
      const shown = rows.reduce(
        (sum, { id, cells }) => sum + (id?.kind === "tools" ? 0 : (cells[column].tokens ?? 0)),
        0,
      );
      if (gauge) expect(shown + gauge.requestTokens).toBe(gauge.tokens);
    });
  }
});

test("a fold says how many of its messages are by sub-agents, which no view of the main agent has", () => {
  const { frame, reading } = inspect(codingLog(), DEFAULT_POLICY);
  const { rows } = frame(reading.transcript.cycleCount);
  const { transcript, cells } = rows.find(({ id, transcript }) => !id && transcript.aside);
  const [all, nested] = [transcript.text, transcript.aside].map((text) => parseInt(text));
  expect(transcript.aside).toMatch(/^\d+ by sub-agents$/);
  expect(cells[0].text).toBe(`${all - nested} kept`);
});

test("a log opens on its main agent, however busy a sub-agent is, until one is chosen", () => {
  const { columns } = inspect(parallel(), DEFAULT_POLICY);
  const shown = (chosen) => defaultColumns(columns, chosen).map(({ name }) => name);
  expect(defaultFocus(columns, true).name).toBe("main as recorded");
  expect(shown()).toEqual(["main as recorded", "main"]);
  expect(shown("left")).toEqual(["left as recorded", "left"]);
});

test("batches of trims are stops, and a frame can start at what changed", () => {
  const log = [user("task"), ...toolLoop(60, 100)];
  expect(inspect(log, {}).columns[0].stopCycles).toHaveLength(0);
  const { columns, frame } = inspect(log, { trim: { batch: 20 } });
  const { rows, sought, gauges } = frame(columns[0].stopCycles[1], { firstRow: "change" });
  const changed = rows.filter(({ cells }) => cells[0].changed);
  expect(rows[sought.row]).toBe(changed[0]);
  expect(gauges[0]).toMatchObject({
    trimmedNow: changed.length,
    trimmedTokens: changed.reduce(
      (sum, { cells: [cell] }) => sum + cell.wasTokens - cell.tokens,
      0,
    ),
  });
});

test.each([
  ["1,200", 1200, undefined],
  [" 32k ", 32_000, undefined],
  ["1.5M", 1_500_000, "The most is 50,000."],
  ["0", 0, "The least is 1."],
  ["1.5", undefined, expect.stringContaining("not a whole number")],
  ["abc", undefined, expect.stringContaining("“abc”")],
])("%j is typed as %j", (typed, count, fault) => {
  expect([parseCount(typed), faultInCount(typed, 1, 50_000)]).toEqual([count, fault]);
});

test("what the engine adds alike to two columns has one row", () => {
  const { rows } = inspect([user("go"), say("one"), say("two")], DEFAULT_POLICY).frame(2);
  const added = rows.filter(({ id }) => id?.kind === "repair");
  expect(added.map(({ cells }) => cells.map(({ fate }) => fate))).toEqual([["added", "added"]]);
});

test("a log that has grown shows what it would if it were opened afresh", () => {
  const log = [user("task"), ...toolLoop(30), call("z", "late"), result("z", "found")];
  const { worker, frame, file } = inspect(jsonl(log.slice(0, 41)));
  frame(21);
  appendFileSync(file, jsonl(log.slice(41)));
  const { transcript } = worker.update();
  worker.previewLastValid();
  const afresh = inspect(jsonl(log));
  expect(transcript).toEqual(afresh.reading.transcript);
  expect(frame(32)).toEqual(afresh.frame(32));
});

test("the coding sample is what its script generates", () => {
  expect(
    readFileSync("media/samples/coding/synthetic-coding.transcript.jsonl", "utf8") === codingLog(),
  ).toBe(true);
});
