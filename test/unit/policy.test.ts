import { describe, expect, test } from "vitest";
import { applyEdit } from "../../src/policy/edits";
import { parsePolicy, presetPolicy } from "../../src/policy/parse";
import { settingsFor } from "../../src/policy/resolve";

const settings = (text, agent?) => settingsFor(parsePolicy(text, "p.json").policy, agent);

test.each(["", "{}", '// mine\n{ "extends": "bursty", }'])("%j is the bursty preset", (text) => {
  expect(settings(text)).toEqual(settingsFor(presetPolicy("bursty").policy));
  expect(settings(text)).toMatchObject({
    reserve: 0,
    rolling: { high: 0.9, low: 0.75 },
    trim: { afterCycles: 5, batch: 1 },
  });
});

test("objects merge and arrays replace", () => {
  const text = JSON.stringify({
    rolling: { low: 0.5 },
    protect: [{ role: "user" }],
    agents: { a: { rolling: { high: 0.6 }, protect: [{ message: 1 }] } },
  });
  expect(settings(text, "a")).toMatchObject({
    rolling: { high: 0.6, low: 0.5 },
    protect: [{ message: 1 }],
  });
});

test("a trim setting switches trimming on over a preset that has none", () => {
  expect(settings('{ "extends": "recent", "trim": { "batch": 4 } }').trim).toMatchObject({
    afterCycles: 5,
    batch: 4,
  });
});

test("an agent's own preset replaces the shared strategy but keeps the window", () => {
  const text = '{ "window": 900, "strategy": "recent", "agents": { "a": { "extends": "full" } } }';
  expect(settings(text, "a")).toMatchObject({ window: 900, strategy: "full" });
});

test.each([
  ['{\n  "windw": 1\n}', 'p.json:2:3: windw: unknown key "windw". Did you mean "window"?'],
  [
    '{"trim": {"aftercycles": 1}}',
    'p.json:1:11: trim.aftercycles: unknown key "aftercycles". Did you mean "afterCycles"?',
  ],
  [
    '{"agents": {"a b": {"trim": {"tools": {"x": {"bach": 1}}}}}}',
    'agents["a b"].trim.tools.x.bach: unknown key "bach". Did you mean "batch"?',
  ],
  ['{"protect": [{"rol": "user"}]}', 'protect[0].rol: unknown key "rol". Did you mean "role"?'],
  ['{"protect": [{"latest": 1}]}', "protect[0]: needs one of role, matching, tool or message"],
  ['{"trim": {"afterCycles": 0}}', "trim.afterCycles: must be at least 1, not 0"],
  ['{"trim": true}', "trim: must be false or an object, not true"],
  ['{"window": "32k"}', 'window: must be a number, not "32k"'],
  [
    '{"rolling": {"high": 90}}',
    "rolling.high: must be a share from 0 to 1, such as 0.9, or a whole",
  ],
  ['{"rolling": {"high": 0.5}}', "rolling: low (0.75) must not be above high (0.5)"],
  [
    '{"window": 100, "reserve": 100}',
    "reserve: a reserve of 100 leaves nothing of the 100-token window",
  ],
  ['{"version": 2}', "version: must be 1, not 2"],
  [
    '{"agents": {"a": {"replays": "b"}, "b": {"replays": "a"}}}',
    "agents.a.replays: what-if agents cannot replay each other in a circle",
  ],
  ['{\n  "window": 1\n  "reserve": 0\n}', "p.json:3:3: invalid JSON: expected a comma"],
  ["[]", "p.json:1:1: must be an object, not []"],
])("%j is refused", (text, message) => {
  expect(() => parsePolicy(text, "p.json")).toThrow(message);
});

describe("a draft", () => {
  const text =
    '// Why.\n{\n  "rolling": { "high": 0.9 }, // Late.\n  // Off for now.\n  "trim": false,\n}\n';
  const high = { path: ["rolling", "high"], value: 0.8 };

  test("changes a value where it stands", () => {
    expect(applyEdit(text, high)).toBe(text.replace("0.9", "0.8"));
  });

  test.each([
    [{ path: ["trim", "batch"], value: 3 }, { trim: { batch: 3 } }],
    [{ path: ["agents", "a", "window"], value: 5 }, { agents: { a: { window: 5 } } }],
    [{ path: ["trim"] }, { rolling: { high: 0.9 } }],
    [{ path: ["rolling"] }, { trim: false }],
  ])("keeps every comment under %j", (edit, expected) => {
    const edited = applyEdit(text, edit);
    const { policy } = parsePolicy(edited, "p.json");
    expect(policy).toMatchObject(expected);
    expect(policy[edit.path[0]] === undefined).toBe(edit.value === undefined);
    for (const comment of ["// Why.", "// Late.", "// Off for now."])
      expect(edited).toContain(comment);
  });

  test.each(["", "// Nothing yet.\n"])("can start from %j", (empty) => {
    expect(parsePolicy(applyEdit(empty, { path: ["window"], value: 5 }), "p.json").policy).toEqual({
      window: 5,
    });
  });
});
