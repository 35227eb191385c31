import { expect, test, vi } from "vitest";
import { call, result, say, toolLoop, user, words } from "../support/chat";
import {
  answer,
  compaction,
  jsonl,
  reply,
  text,
  thinking,
  typed,
  use,
} from "../support/claude-code";
import { inspect } from "../support/inspection";

const long = [user("task"), ...toolLoop(60, 100)];

test("at every cycle, the rows add up to the gauge", () => {
  const { frame } = inspect([...long, ...Array(20).fill(say("more")), ...toolLoop(20)], {
    window: 900,
  });
  for (let cycle = 1; cycle <= 100; cycle++) {
    const { rows, gauges } = frame(cycle);
    const shown = rows.reduce((tokens, { cells }) => tokens + (cells[0].tokens ?? 0), 0);
    expect(shown + gauges[0].requestTokens).toBe(gauges[0].tokens);
  }
});

test("like runs fold, while what changed in this cycle stands alone", () => {
  const { rows, nowRow } = inspect(long, { trim: { afterCycles: 20 } }).frame(41);
  expect(
    rows.slice(0, 4).map(({ number, cells: [{ text, changed }] }) => [number, text, changed]),
  ).toEqual([
    ["1", "task", false],
    ["2–40", "20 kept, 19 trimmed", undefined],
    ["41", "Tool call result was trimmed", true],
    ["42–69", "28 kept", undefined],
  ]);
  expect(rows[nowRow]).toMatchObject({ cycle: 41, cells: [{ fate: "reply" }] });
});

test("a fold opens in place, and only the rows asked for are sent", () => {
  const { frame } = inspect(long);
  const closed = frame(41);
  expect(frame(41, { unfolded: [closed.rows[1].key] }).rowCount).toBeGreaterThan(
    closed.rowCount + 50,
  );
  const page = frame(41, { unfolded: "all", firstRow: 30, rowsWanted: 2 });
  expect([page.rowCount, ...page.rows.map(({ number }) => number)]).toEqual([121, "31", "32"]);
});

test("a log with compactions has an as-recorded column, unless that is the policy", () => {
  const log = jsonl([
    typed("go"),
    reply("m1", [text("old")]),
    ...compaction("summary"),
    reply("m2", [text("new")]),
  ]);
  expect(
    inspect(log)
      .frame(2)
      .rows[0].cells.map(({ fate }) => fate),
  ).toEqual(["protected", "compacted"]);
  expect(inspect(log, { extends: "recorded" }).columns).toHaveLength(1);
});

test("details format JSON without rounding it, and show only embedded images", () => {
  const images = [
    { type: "base64", media_type: "image/png", data: "AAAA" },
    { type: "url", url: "https://example.com/a.png" },
  ];
  const content = [
    text('{"id":12345678901234567891,"price":1.10}'),
    ...images.map((source) => ({ type: "image", source })),
  ];
  const { worker, position } = inspect([user("go"), say([use("a")]), user([answer("a", content)])]);
  expect(
    worker
      .detail({ kind: "message", index: 2 }, position(2))
      .blocks.map(({ text, image }) => image ?? text),
  ).toEqual([
    '{\n  "id": 12345678901234567891,\n  "price": 1.10\n}',
    "data:image/png;base64,AAAA",
    "https://example.com/a.png",
  ]);
});

test("a policy that is no JSON leaves the last good one in force", () => {
  const { worker, frame } = inspect([user("go"), call("a"), result("a", "x")], { window: 500 });
  expect(() => worker.preview('{"window": }', "p.json")).toThrow("p.json:1:12: invalid JSON");
  expect(frame(2).gauges[0].windowTokens).toBe(500);
});

test("reasoning that an edit invalidated has a fate of its own", () => {
  const rounds = ["a", "b"].flatMap((id) => [
    say([thinking("hm"), use(id)]),
    user([answer(id, words(30))]),
  ]);
  const { worker, frame, position } = inspect(
    { model: "claude-opus-5-5", messages: [user("go"), ...rounds] },
    { trim: { afterCycles: 1 } },
  );
  expect(frame(3).rows.map(({ cells }) => cells[0].fate)).toEqual([
    "protected",
    "protected",
    "trimmed",
    "invalidated",
    "kept",
  ]);
  expect(worker.detail({ kind: "message", index: 3 }, position(3)).reasons[0].text).toContain(
    "an edit before it invalidated it",
  );
});

test("the rows come with a preview, and the books of a policy that was overtaken are dropped", async () => {
  const { worker, position } = inspect({
    model: "gpt-4o",
    messages: [user("task"), ...toolLoop(60)],
  });
  const query = { ...position(41), unfolded: [], firstRow: "now", rowsWanted: 20 };
  // Each slice then takes one step.
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += 6));
  const overtaken = worker.books(["main"]);
  clock.mockRestore();
  const { onScreen } = worker.preview('{ "window": 900 }', "p.json", query);
  expect(onScreen.frame).toEqual(worker.frame(query));
  expect(await overtaken).toBeUndefined();
  const { accounts, charts } = await worker.books(["main"]);
  expect(charts[0].series.tokens[40]).toBe(onScreen.frame.gauges[0].tokens);
  expect(accounts[0].costs.cost).toBeLessThan(accounts[0].baseCost);
});
