import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { explain } from "../../src/analysis/explain";
import { harmOf } from "../../src/analysis/findings/harm";
import { entriesAt, messageAt } from "../../src/engine/view";
import { LogReader } from "../../src/readers/log";
import { Driver } from "../../src/replay/driver";
import { joinText } from "../../src/transcript/parts";
import { SEEDED } from "../support/arbitraries";
import { words } from "../support/chat";
import { answer, compaction, reply, thinking, typed, use } from "../support/claude-code";
import { runInWords } from "../support/word-model";

/** A Claude Code log. Each call reads a file of its own, ten seconds after the last, unless told otherwise. */
function logOf(count, callAt: (nth) => object = () => ({})) {
  const log = new LogReader("log", {});
  let seconds = 0;
  const add = (value) => {
    const timestamp = new Date(Date.UTC(2026, 9, 1, 0, 0, seconds)).toISOString();
    log.readRecord({ value: { ...value, timestamp }, place: { file: "log" } });
  };
  add(typed(words(5000, "task")));
  for (let nth = 1; nth <= count; nth++) {
    const {
      tool = "Read",
      input = { file_path: `src/f${nth}.ts` },
      output = `r${nth}\n${words(1999)}`,
      pause = 10,
      model = "claude-opus-4-5",
      thought = undefined,
      compacts = false,
      usage = undefined,
    } = callAt(nth);
    const content = [...(thought ? [thinking(thought)] : []), use(`c${nth}`, tool, input)];
    add(reply(`m${nth}`, content, { model, usage }));
    seconds += pause;
    add(typed([answer(`c${nth}`, output)]));
    if (compacts) compaction("So far, so good.").forEach(add);
  }
  return log.transcript();
}

const replayOf = (log, policy = {}) => runInWords(log, { extends: "cache-aware", ...policy }).run;
const resultOf = (replay, nth) => replay.history.sent.find(({ index }) => index === 2 * nth);
/** The call, from 1, that is first sent the nth result trimmed. */
const trimmedAt = (replay, nth) => resultOf(replay, nth).changes.map(({ step }) => step + 1)[0];
const trims = ({ outcomes }) =>
  outcomes.flatMap(({ trimmedNow }, at) => (trimmedNow ? [at + 1] : []));
const why = (replay, nth, call) => explain(resultOf(replay, nth).source, replay, call - 1);
const share = (replay) => replay.bill.total / replay.recorded.bill.total;

describe("when it trims", () => {
  test("with a warm cache it waits for break-even, trims many at once, and reads the cache up to them", () => {
    const replay = replayOf(logOf(80));
    const [first] = trims(replay);
    expect(trims(replay).length).toBeLessThan(8);
    expect(replay.outcomes[first - 1].trimmedNow).toBeGreaterThan(5);
    for (const call of trims(replay))
      expect(replay.bill.cache[call - 1].readTokens).toBeGreaterThan(5000);
    expect(share(replay)).toBeLessThan(0.7);
    expect(why(replay, 1, 10)).toMatch(/At cycle 10 it waits: .* to rewrite the cache/);
    expect(why(replay, 1, first)).toMatch(
      /Trimmed from cycle \d+: .* comes to \$[\d.]+, against \$/,
    );
  });

  test("a run that ends at any call is never much dearer", () => {
    const { bill, recorded } = replayOf(logOf(80));
    let [ours, theirs] = [0, 0];
    for (const [step, cost] of bill.costs.entries())
      expect((ours += cost) / (theirs += recorded.bill.costs[step])).toBeLessThan(1.1);
  });

  test("once the cache has expired, all that is due goes, and nothing younger", () => {
    const replay = replayOf(logOf(9, (nth) => ({ pause: nth === 8 ? 301 : 10 })));
    expect([1, 2, 3, 4].map((nth) => trimmedAt(replay, nth))).toEqual([9, 9, 9, undefined]);
    expect(why(replay, 1, 9)).toContain("the cache had expired");
  });

  test("a cache that lasts an hour has not expired by then", () => {
    const log = logOf(9, (nth) => ({ pause: nth === 8 ? 301 : 10 }));
    expect(trims(replayOf(log, { cache: { ttl: "1h" } }))).toEqual([]);
  });

  test("another model breaks the cache anyway", () => {
    const replay = replayOf(logOf(10, (nth) => (nth > 8 ? { model: "claude-sonnet-4-5" } : {})));
    expect(trims(replay)).toEqual([9]);
    expect(why(replay, 1, 9)).toContain("broken there anyway");
  });

  test("cheaper reads make it wait longer", () => {
    const first = (cacheRead) =>
      trims(replayOf(logOf(80), { models: { "claude-*": { prices: { cacheRead } } } }))[0];
    expect(first(2)).toBeLessThan(first(0.5));
    expect(first(0.5)).toBeLessThan(first(0.1));
  });

  test("reasoning that an edit would invalidate makes it wait longer", () => {
    const log = logOf(60, () => ({ thought: words(100) }));
    const first = (reasoning) => trims(replayOf(log, { models: { "claude-*": { reasoning } } }))[0];
    expect(first("all")).toBeLessThan(first("bound"));
  });

  test("with no cache it trims by age", () => {
    expect(trims(replayOf(logOf(9), { model: "home-made" }))).toEqual([7, 8, 9, 10]);
  });

  test("what comes later changes no decision", () => {
    const whole = trims(replayOf(logOf(80)));
    for (const count of [20, 41, 63])
      expect(trims(replayOf(logOf(count)))).toEqual(whole.filter((call) => call <= count + 1));
  });

  test("a full view is trimmed before anything rolls off, even of what is in use", () => {
    const sameFile = (nth) => ({ input: { file_path: "a.ts", offset: nth } });
    const { outcomes } = replayOf(logOf(30, sameFile), { window: 24_000 });
    expect(outcomes.some(({ removed, overBudget }) => removed || overBudget)).toBe(false);
  });
});

test("what it remembers from step to step is what it would find afresh", () => {
  const call = fc.record({
    input: fc.record({
      file_path: fc.constantFrom("a.ts", "b.ts", "c.ts", "d.ts", "e.ts"),
      old_string: fc.constantFrom(undefined, undefined, "w w w w w w"),
      offset: fc.nat(2),
    }),
    output: fc
      .tuple(fc.constantFrom(20, 300, 2000), fc.nat(3))
      .map(([size, at]) => words(size, `r${at}`)),
    pause: fc.constantFrom(10, 10, 10, 10, 10, 400),
    compacts: fc.nat(30).map((chance) => chance === 30),
  });
  const policy = fc.record({
    model: fc.constantFrom("claude-opus-4-5", "home-made"),
    window: fc.constantFrom(9000, 14_000, 200_000),
    trim: fc.record({ afterCycles: fc.integer({ min: 1, max: 8 }) }),
    protect: fc.constantFrom([], [], [{ role: "tool", latest: 4 }]),
  });
  const decisions = ({ history, outcomes }) => [
    history.sent.map(({ changes }) => changes.map(({ step }) => step)),
    outcomes.map(({ nextToChange }) => nextToChange?.index),
  ];
  const calls = fc.array(call, { minLength: 10, maxLength: 40, size: "max" });
  const property = fc.property(calls, policy, (calls, policy) => {
    const replay = replayOf(
      logOf(calls.length, (nth) => calls[nth - 1]),
      policy,
    );
    // Settings that are another object start every rule again.
    const callAt = (step) => ({ ...replay.callAt(step), settings: { ...replay.settings } });
    expect(decisions(replay)).toEqual(decisions(new Driver({ ...replay, callAt }).finish()));
  });
  fc.assert(property, { ...SEEDED, numRuns: 200 });
});

describe("what it trims", () => {
  const byAge = (count, callAt) => replayOf(logOf(count, callAt), { model: "home-made" });

  test.each([
    ["names", { tool: "Bash", input: { command: "wc -l ./src/f1.ts" } }, 10],
    [
      "edits",
      { tool: "Edit", input: { file_path: "/work/src/f1.ts", old_string: "w w w w w w" } },
      13,
    ],
    ["has nothing to do with", { tool: "Bash", input: { command: "wc -l xf1.ts" } }, 7],
  ])("a file that call 5 %s", (_, fifth, expected) => {
    const replay = byAge(15, (nth) => (nth === 5 ? fifth : {}));
    expect(trimmedAt(replay, 1)).toBe(expected);
    expect(harmOf(replay).blindEdits).toBe(0);
    if (expected > 7) expect(why(replay, 1, 8)).toContain("in use, since message 10 names f1.ts");
  });

  test("a record that later calls name by its id", () => {
    const replay = byAge(12, (nth) =>
      nth === 1 || nth === 5 ? { tool: `t${nth}`, input: { order_id: "A7" } } : {},
    );
    expect(trimmedAt(replay, 1)).toBe(10);
  });

  test.each([
    ["the same call", { input: { file_path: "src/f1.ts" } }, 3],
    ["the same text", { output: `r1\n${words(1999)}` }, 3],
    ["a note that nothing changed", { input: { file_path: "src/f1.ts" }, output: words(200) }, 7],
  ])("a result that is followed by %s", (_, second, expected) => {
    expect(
      trimmedAt(
        byAge(8, (nth) => (nth === 2 ? second : {})),
        1,
      ),
    ).toBe(expected);
  });

  test("a call with no arguments does not replace the one before", () => {
    expect(
      trimmedAt(
        byAge(8, () => ({ tool: "next_page", input: {} })),
        1,
      ),
    ).toBe(7);
  });

  test("the placeholder says what was there, without a bound value", () => {
    const sentFirst = (replay) =>
      joinText(messageAt(entriesAt(replay.history, 7)[2], 7, replay.sizes).parts);
    expect(sentFirst(byAge(8))).toBe(
      "[Trimmed: 2 lines from Read src/f1.ts. Ask again if needed.]",
    );
    const log = logOf(8, (nth) => ({ input: { tenant: "acme-prod", topic: `t${nth}` } }));
    const tools = { bind: { tenant: { value: "acme-prod" } } };
    expect(sentFirst(replayOf(log, { model: "home-made", tools }))).toContain("from Read t1.");
  });

  test("protected results, and tools that are never trimmed, stay", () => {
    for (const policy of [{ protect: [{ tool: "Read" }] }, { trim: { tools: { Read: false } } }])
      expect(trims(replayOf(logOf(40), policy))).toEqual([]);
  });
});

test("the run's own compaction stays in force, which bursty undoes", () => {
  const log = logOf(4, (nth) => ({ compacts: nth === 3 }));
  const tokens = ({ outcomes }) => outcomes.map(({ tokens }) => tokens);
  const replay = replayOf(log);
  expect(tokens(replay)).toEqual(tokens(replay.recorded));
  expect(tokens(replayOf(log, { extends: "bursty" })).at(-1)).toBeGreaterThan(
    tokens(replay).at(-1),
  );
});

test("marks and thresholds take tokens", () => {
  const policy = { extends: "bursty", trim: false, rolling: { high: 20_000, low: 12_000 } };
  const { outcomes } = replayOf(logOf(30), policy);
  expect(Math.max(...outcomes.map(({ tokens }) => tokens))).toBeLessThan(20_000);
  for (const { tokens } of outcomes.filter(({ removedNow }) => removedNow))
    expect(tokens).toBeLessThanOrEqual(12_000);
  expect(trims(replayOf(logOf(12), { extends: "bursty", trim: { above: 24_000 } }))[0]).toBe(11);
});

test("what the run dropped with no record of it is not saved again", () => {
  const sent = (nth) => 1000 + 5000 + 2001 * (nth - 1) - (nth > 12 ? 20_000 : 0);
  const log = logOf(30, (nth) => ({ usage: { input_tokens: sent(nth) } }));
  const { outcomes, recorded } = replayOf(log, { trim: { when: "due" } });
  expect(recorded.outcomes[20].byCategory.hidden).toBe(-19_000);
  expect(outcomes[20].byCategory.hidden).toBe(1000);
  expect(outcomes[20].tokens).toBeGreaterThan(1000 + 5000 + 5 * 2000);
});
