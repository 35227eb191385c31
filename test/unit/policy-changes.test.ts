import { parse } from "jsonc-parser";
import { describe, expect, test } from "vitest";
import { rewriteFor } from "../../src/policy/changes";
import { conflictsInText, parsePolicy } from "../../src/policy/parse";
import { settingsFor } from "../../src/policy/resolve";
import { duplication, forColumn, inheritedFrom, removal } from "../../webview/policy/targets";
import { say, toolLoop, user } from "../support/chat";
import { inspect } from "../support/inspection";

const change = (text, changes, switchedOff = {}) =>
  changes.reduce((text, each) => rewriteFor(each, text, switchedOff)(text), text);
const [a, b, c, d] = ["a", "b", "c", "d"].map((matching) => ({ matching }));
const pair = [user("go"), say("plan", "planner"), say("try", "tester")];

describe("a change to a list", () => {
  const adding = { path: ["protect"], was: [a], value: [a, b] };
  const after = (protect, each) => parse(change(JSON.stringify({ protect }), [each])).protect;

  test("keeps what others have added and removed since", () => {
    expect(after([a, c, d], adding)).toEqual([a, c, d, b]);
    expect(after([c], adding)).toEqual([c, b]);
    expect(after([a, c], { ...adding, value: [] })).toEqual([c]);
  });

  test("knows an entry whose keys the file has in another order than the preview", () => {
    const protect = [{ latest: 1, matching: "a", role: "user" }, b];
    const was = inspect(pair, { protect }).columns[0].settings.protect;
    expect(after(protect, { path: ["protect"], was, value: was.slice(1) })).toEqual([b]);
  });

  test("starts from the inherited list, and adds nothing twice", () => {
    expect(after(undefined, adding)).toEqual([a, b]);
    expect(after([a, b], adding)).toEqual([a, b]);
  });
});

describe("what is switched off", () => {
  const text = `{\n  "trim": { "afterCycles": 9, /* why */ "tools": { "look": { "batch": 3 } } },\n}`;
  const off = (...path) => ({ path, value: false });
  const on = (...path) => ({ path, value: {}, switchesOn: true });

  test.each([[["trim"]], [["trim", "tools", "look"]]])("comes back to the letter: %s", (path) => {
    expect(change(text, [off(...path), off(...path), on(...path)])).toBe(text);
  });

  test("comes back after other changes, which stay", () => {
    const changes = [off("trim"), { path: ["window"], value: 900 }, on("trim")];
    expect(parse(change(text, changes))).toEqual({ ...parse(text), window: 900 });
  });

  test("starts afresh if it was never on, and is left alone if it is on", () => {
    expect(parse(change('{ "trim": false }', [on("trim")]))).toEqual({ trim: {} });
    expect(change(text, [on("trim")])).toBe(text);
  });
});

describe("an action in a column", () => {
  const policy = {
    protect: [a],
    tools: { each: { look: { html: "outline" } } },
    agents: { other: { replays: "tester" } },
  };

  test.each(["planner", "other"])("changes %s alone, and keeps what that inherits", (name) => {
    const { preview, columns } = inspect(pair, policy);
    const column = columns.find((each) => each.name === name);
    const changes = forColumn(column, preview, [{ path: ["protect"], value: [a, b] }]);
    const changed = parse(change(JSON.stringify(policy), changes));
    for (const each of columns)
      expect(settingsFor(changed, each.name).protect).toEqual(each === column ? [a, b] : [a]);
  });

  test("writes no section for an agent that is alone", () => {
    const { preview, columns } = inspect([user("go")], "bursty");
    expect(forColumn(columns[1], preview, [{ path: ["window"] }])[0].path).toEqual(["window"]);
  });

  test("knows a rule that other columns share", () => {
    const { preview, columns } = inspect(pair, policy);
    const owner = (key) =>
      inheritedFrom(columns[2], preview, ["tools", "each", "look", key])?.owner;
    expect(["html", "hide"].map(owner)).toEqual(["all agents", undefined]);
  });
});

describe("a what-if", () => {
  test.each([
    [{ window: 900, rolling: { low: 0.5 } }, { rolling: { high: 0.6 } }],
    [{ strategy: "summary", window: 900 }, { extends: "recent" }],
    [{ trim: false }, { trim: { batch: 2 } }],
  ])("that is removed leaves its copy as it was: %j, %j", (first, second) => {
    const agents = { one: { replays: "tester", ...first }, two: { replays: "one", ...second } };
    const policy = { trim: { afterCycles: 9 }, agents };
    const { preview, columns } = inspect(pair, policy);
    const rest = inspect(pair, parse(change(JSON.stringify(policy), removal(columns[2], preview))));
    expect(rest.columns.map(({ name }) => name)).toEqual(["planner", "tester", "two"]);
    expect(rest.columns[2].settings).toEqual(columns[3].settings);
  });

  test("is copied under a new name, without depending on the first", () => {
    const section = { replays: "tester", window: 900 };
    const { preview, columns } = inspect(pair, { agents: { "tester, what if": section } });
    expect(duplication(columns[2], preview).change).toEqual({
      path: ["agents", "tester, what if 2"],
      value: section,
    });
  });
});

describe("a policy with faults", () => {
  const loop = { model: "gpt-4o", messages: [user("go"), ...toolLoop(3)] };

  test.each([
    [{ maxResultTokens: 5 }, "maxResultTokens"],
    [{ windw: 5 }, "windw"],
    [{ rolling: { high: 0.5 } }, "rolling"],
    [{ reserve: 500_000 }, "reserve"],
    [{ protect: [{ role: "usr" }] }, "protect.0.role"],
    [{ agents: { main: { window: 0 } } }, "agents.main.window"],
    [{ agents: { mian: {} } }, "agents.mian"],
    [{ tools: { sources: ["absent.json"] } }, undefined],
  ])("is previewed without %j, which is named", (bad, path) => {
    const { preview, columns } = inspect(loop, { ...bad, trim: { afterCycles: 9 } });
    expect(columns[0].settings.trim.afterCycles).toBe(9);
    expect(preview.faults.map(({ place }) => place.path?.join("."))).toEqual([path]);
  });

  test("keeps the last good value in place of a bad one", () => {
    const { worker } = inspect(loop, { window: 500 });
    const { shared, faults } = worker.preview('{ "window": 0.5, "reserve": 9, "x": 1 }', "p.json");
    expect([shared.window, shared.reserve, faults.length]).toEqual([500, 9, 2]);
  });

  test("drops a last good value that no longer fits", () => {
    const { worker } = inspect(loop, { window: 9000, reserve: 5000 });
    const { shared, faults } = worker.preview('{ "window": 1000, "reserve": 5000 }', "p.json");
    expect([shared.window, shared.reserve, faults.length]).toEqual([1000, 0, 1]);
  });

  test("has each conflict named once, though every agent inherits it", () => {
    const text = '{ "rolling": { "high": 0.5 }, "agents": { "a": { "window": 9, "reserve": 9 } } }';
    expect(conflictsInText(text).map(({ path }) => path.join("."))).toEqual([
      "rolling",
      "agents.a.reserve",
    ]);
    expect(() => parsePolicy(text, "p.json")).toThrow("must not be above");
  });
});
