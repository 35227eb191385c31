import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { overviewOf, runsBehind, builderOf } from "../../src/analysis/spending/overview";
import { SPLITS } from "../../src/analysis/spending/report";
import { readPolicy } from "../../src/node/read-policy";
import { readTranscript } from "../../src/node/read-transcript";
import { abridge } from "../../src/node/spending-abridge";
import { readLedger } from "../../src/node/spending-read";
import { counterFor } from "../../src/node/tokenizer";
import { costsOf } from "../../src/replay/replay";
import { Session } from "../../src/replay/session";
import { guessTokens } from "../../src/tokens/guess";
import { call, result, say, user } from "../support/chat";
import { jsonl } from "../support/claude-code";
import { codex, DOCUMENTS, item, LINES } from "../support/logs";
import { scratch } from "../support/scratch";
import { PROMPT_TOKENS, reading, session, times, words } from "../support/spending";

const fileOf = (records) => scratch({ "run.jsonl": jsonl(records) });
const ledgerOf = (records) => readLedger(fileOf(records)).ledger;
const reportOn = (...logs) => builderOf(logs.map(ledgerOf), {}).report();
const sum = (lines, key = "cost") => lines.reduce((total, line) => total + line[key], 0);
const named = (lines, name) => lines.find((line) => line.name === name);

/** Claude Opus 4.6, in dollars for a token. */
const [READ, WRITE, HOUR_WRITE, OUTPUT] = [0.5e-6, 6.25e-6, 10e-6, 25e-6];

function expectToAddUp({ total, by }) {
  for (const split of ["day", "project", "run", "model", "content"]) {
    expect(sum(by[split]), split).toBeCloseTo(total.cost, 8);
    const missing = total.inputTokens + total.outputTokens - sum(by[split], "tokens");
    // Each line's tokens are rounded.
    expect(Math.abs(missing), split).toBeLessThanOrEqual(by[split].length / 2);
  }
  for (const split of SPLITS) {
    expect(sum(by[split]), split).toBeLessThanOrEqual(total.cost + 1e-8);
    for (const { cost } of by[split]) expect(cost, split).toBeGreaterThanOrEqual(-1e-9);
  }
}

describe("the splits add up to the total", () => {
  const count = fc.nat(300_000);
  // Usage need not agree with the content, as it does not where a log leaves things out.
  const usage = fc.record(
    {
      input_tokens: count,
      cache_read_input_tokens: count,
      cache_creation_input_tokens: count,
      output_tokens: fc.nat(5000),
      speed: fc.constant("fast"),
      server_tool_use: fc.record({ web_search_requests: fc.nat(3) }),
    },
    { requiredKeys: [] },
  );
  const step = fc.record({
    tool: fc.constantFrom("Read", "Bash", "Skill", "mcp__shop__find", "__proto__"),
    input: fc.constantFrom({}, { file_path: "a.ts" }, { file_path: "/b.ts" }),
    tokens: fc.nat(3000),
    pause: fc.constantFrom(5, 5, 400, 90_000),
    compacts: fc.constantFrom(false, false, false, true),
    usage: fc.option(usage, { nil: undefined, freq: 2 }),
  });
  const log = fc.record({
    steps: fc.array(step, { maxLength: 12 }),
    project: fc.constantFrom("/a", "/b"),
    model: fc.constantFrom("claude-opus-4-6", "claude-sonnet-4-5", "gpt-5.4", "home-made"),
  });

  test("for any sessions, under any filter", () => {
    const filter = fc.record(
      { since: fc.constant("2026-01-07"), project: fc.constant("/a") },
      { requiredKeys: [] },
    );
    fc.assert(
      fc.property(fc.array(log, { minLength: 1, maxLength: 3 }), filter, (logs, filter) => {
        const ledgers = logs.map(({ steps, ...options }, at) =>
          ledgerOf(session(`s${at}`, steps, options)),
        );
        const { report, contentByDay } = overviewOf(ledgers, filter);
        expectToAddUp(report);
        for (const { name, cost } of report.by.day)
          expect(sum(contentByDay[name])).toBeCloseTo(cost, 8);
        for (const split of SPLITS)
          for (const { name, cost } of report.by[split])
            expect(sum(runsBehind(ledgers, filter, { split, name }), "dollars")).toBeCloseTo(
              cost,
              8,
            );
        for (const { text, saving } of report.advice)
          expect(sum(runsBehind(ledgers, filter, { advice: text }), "dollars")).toBeCloseTo(
            saving,
            8,
          );
      }),
      { seed: 17, numRuns: 100 },
    );
  });

  test("however a session's calls are shared with another log", () => {
    fc.assert(
      fc.property(log, fc.nat(13), ({ steps, ...options }, cut) => {
        const file = fileOf(session("s", steps, options));
        const whole = readLedger(file).ledger;
        const parts = [whole.calls.slice(0, cut), whole.calls.slice(cut)].map(
          (elsewhere) => readLedger(file, elsewhere).ledger,
        );
        const [expected, { total, by }] = [[whole], parts].map((each) =>
          builderOf(each, {}).report(),
        );
        expect(total.inputTokens).toBe(expected.total.inputTokens);
        for (const split of SPLITS)
          for (const { name, cost } of expected.by[split])
            expect(named(by[split], name).cost).toBeCloseTo(cost, 8);
      }),
      { seed: 17, numRuns: 50 },
    );
  });

  test.each([
    ...Object.entries(LINES).map(([name, records]) => [name, jsonl(records)]),
    ...Object.entries(DOCUMENTS).map(([name, value]) => [name, JSON.stringify(value)]),
  ])("for the sample of %s", (_, text) => {
    const report = builderOf([readLedger(scratch({ log: text })).ledger], {}).report();
    expect(report.total.calls).toBeGreaterThan(0);
    expectToAddUp(report);
  });
});

test("the total is what the inspector says the run cost", () => {
  const file = fileOf(
    session("s", [reading("a.ts", 9000), { pause: 400 }, { compacts: true }, {}]),
  );
  const [replay] = new Session(readTranscript(file), counterFor).replay(
    readPolicy("recorded"),
  ).agents;
  const { total } = builderOf([readLedger(file).ledger], {}).report();
  expect(total).toMatchObject({ runs: 1, calls: 5, outputTokens: 500, unpricedCalls: 0 });
  expect(total.cost).toBeCloseTo(costsOf(replay).recordedCost, 8);
});

test("a file is written to the cache once, and then read by every call that carries it", () => {
  const { by } = reportOn(session("s", [reading("src/a.ts", 10_000), ...times(9, {})]));
  expect(by.file.map(({ name }) => name)).toEqual(["/work/shop/src/a.ts"]);
  expect(by.file[0].tokens).toBe(10 * 10_070);
  expect(by.file[0].cost).toBeCloseTo(10_070 * (WRITE + 9 * READ), 8);
  expect(named(by.tool, "Read")).toEqual({ ...by.file[0], name: "Read" });
  expect(named(by.content, "Prompt and tools").cost).toBeCloseTo(
    PROMPT_TOKENS * (WRITE + 10 * READ),
    3,
  );
  expect(named(by.content, "Output").cost).toBeCloseTo(11 * 100 * OUTPUT, 8);
});

test("a file is charged in full again after an expiry, and not at all after a compaction", () => {
  const { by } = reportOn(
    session("s", [reading("/a.ts", 10_000), { pause: 400 }, { compacts: true }, {}]),
  );
  expect(by.file[0].cost).toBeCloseTo(10_070 * 2 * WRITE, 8);
  const expired = named(by.cacheMiss, "expired");
  expect(expired.tokens).toBe(PROMPT_TOKENS + 10_070);
  expect(expired.cost).toBeCloseTo(expired.tokens * (WRITE - READ), 8);
  expect(named(by.content, "Summaries").cost).toBeGreaterThan(0);
});

test("the prompt is still charged where the run dropped results without logging it", () => {
  const usage = { cache_read_input_tokens: PROMPT_TOKENS + 500, cache_creation_input_tokens: 0 };
  const { by } = reportOn(session("s", [reading("/a.ts", 30_000), {}, { usage }]).slice(0, -2));
  expect(named(by.content, "Prompt and tools").tokens / PROMPT_TOKENS).toBeCloseTo(3, 1);
});

test("a line leads to the cycle at which it grew most", () => {
  const ledgers = [ledgerOf(session("s", [{}, {}, reading("/a.ts"), { pause: 400 }, {}]))];
  const cycleOf = (split, name) => runsBehind(ledgers, {}, { split, name })[0].cycle;
  expect([cycleOf("file", "/a.ts"), cycleOf("cacheMiss", "expired")]).toEqual([4, 5]);
});

test("a model with no price adds tokens and no cost, and a log with no usage is estimated", () => {
  const unpriced = reportOn(session("s", [{}], { model: "home-made" }));
  expect(unpriced.total).toMatchObject({
    calls: 2,
    unpricedCalls: 2,
    cost: 0,
    inputTokens: 41_070,
  });
  const chat = [
    user("Hi"),
    { ...call("c"), model: "gpt-4o" },
    result("c", words(500)),
    { ...say("Ok"), model: "gpt-4o" },
  ];
  const { total, by } = reportOn(chat);
  expect(total).toMatchObject({ calls: 2, estimatedCalls: 2, unpricedCalls: 0 });
  expect(total.inputTokens).toBeGreaterThan(500);
  expect(by.day.map(({ name }) => name)).toEqual(["unknown"]);
});

test("the second copy of a result is skipped, unless its line is damaged", () => {
  const kept = {
    parentUuid: "p",
    message: { content: '","toolUseResult":' },
    sourceToolAssistantUUID: "a",
  };
  const { sourceToolAssistantUUID, ...start } = kept;
  const line = JSON.stringify({ ...start, toolUseResult: words(1000), sourceToolAssistantUUID });
  expect(JSON.parse(abridge(Buffer.from(line)).toString())).toEqual(kept);
  const overwritten = line.slice(0, 5000) + line;
  expect(abridge(Buffer.from(overwritten)).toString()).toBe(overwritten);
});

test("so is the copy of a sub-agent's messages, whatever that holds", () => {
  const result = { toolUseResult: words(1000), sourceToolAssistantUUID: "a" };
  const lineWith = (copy) =>
    JSON.stringify({
      parentUuid: "p",
      type: "progress",
      data: { message: { toolUseResult: "own" }, ...copy, type: "agent_progress" },
    });
  const line = lineWith({
    normalizedMessages: [result, { data: { n: 1, type: "agent_progress" } }],
  });
  expect(abridge(Buffer.from(line)).toString()).toBe(lineWith({}));
});

test("a guess at text of any kind is within what usage may correct", () => {
  const count = counterFor("o200k_base");
  const errorOn = (text) => Math.abs(guessTokens(text) / count(text) - 1);
  expect(errorOn(words(3000))).toBeLessThan(0.1);
  expect(errorOn("Заказ будет доставлен завтра утром. ".repeat(200))).toBeLessThan(0.1);
  expect(errorOn("注文は明日届きます。".repeat(500))).toBeLessThan(0.13);
  expect(errorOn(JSON.stringify(times(500, (id) => ({ id }))))).toBeLessThan(0.24);
  for (const file of ["README.md", "src/engine/engine.ts"])
    expect(errorOn(readFileSync(file, "utf8"))).toBeLessThan(0.3);
});

describe("advice", () => {
  const adviceFor = (pattern, ...logs) =>
    reportOn(...logs).advice.find(({ setting }) => pattern.test(setting));
  const listing = (type, fields) => ({
    type: "attachment",
    uuid: type,
    attachment: { type, ...fields },
  });

  test("there is none for a short, cheap run", () => {
    expect(reportOn(session("s", times(3, { tokens: 50 }))).advice).toEqual([]);
  });

  test("an hour's cache is advised where pauses outlast five minutes, at the price of its writes", () => {
    const { total, advice } = reportOn(session("s", times(10, { pause: 600, tokens: 30 })));
    const asAdvised =
      (PROMPT_TOKENS + 1000) * HOUR_WRITE + (10 * PROMPT_TOKENS + 4500) * READ + 1100 * OUTPUT;
    expect(advice[0].setting).toBe('{"promptCacheTtl":"1h"}');
    expect(advice[0].saving).toBeCloseTo(total.cost - asAdvised, 2);
    expect(adviceFor(/CacheTtl/, session("s", times(10, { pause: 7200 })))).toBeUndefined();
  });

  test("a compaction is advised only where it pays for its own call", () => {
    const long = adviceFor(/autoCompact/, session("s", times(150, { tokens: 1000 })));
    expect(long).toMatchObject({
      setting: '{"autoCompactWindow":100000}',
      harm: expect.stringMatching(/^4 more/),
    });
    // This run ends a few calls after it reaches the lowest point.
    expect(adviceFor(/autoCompact/, session("s", times(47, { tokens: 1000 })))).toBeUndefined();
  });

  test("a limit saves the part of each result that is over it, and says how many it cuts", () => {
    const steps = [reading("/big.ts", 20_000), reading("/small.ts"), ...times(8, { tokens: 30 })];
    const advice = adviceFor(/FILE_READ/, session("s", steps));
    expect(advice.saving).toBeCloseTo(10_000 * (WRITE + 9 * READ), 2);
    expect(advice.harm).toContain("1 of 2 results cut short");
  });

  test("a file is read again needlessly only if it is unchanged and still in the prompt", () => {
    const first = reading("/a.ts", 5000);
    expect(adviceFor(/read a file again/, session("s", [first, first, first])).text).toBe(
      "Stop 2 repeated reads of unchanged files: a.ts",
    );
    for (const steps of [
      [first, reading("/a.ts", 5000, "changed")],
      [{ ...first, compacts: true }, first],
    ])
      expect(adviceFor(/read a file again/, session("s", steps))).toBeUndefined();
  });

  test("a server is turned off only in the projects that never call it", () => {
    const addedLines = times(400, (at) => `mcp__tracker__list_all_the_issues_${at}`);
    const options = {
      opening: [listing("deferred_tools_delta", { addedLines })],
      openingTokens: 5000,
    };
    const idle = session("a", times(3, {}), { ...options, project: "/idle" });
    const busy = session("b", [{ tool: "mcp__tracker__list" }], { ...options, project: "/busy" });
    expect(adviceFor(/deny/, idle, busy)).toMatchObject({
      setting: '{"permissions":{"deny":["mcp__tracker"]}}',
      where: ".claude/settings.local.json in /idle",
    });
    expect(adviceFor(/deny/, busy)).toBeUndefined();
  });

  test("only the skills that no run calls are unlisted", () => {
    const content = ["orders", "refunds"].map((name) => `- ${name}:${words(2000)}`).join("\n");
    const options = { opening: [listing("skill_listing", { content })], openingTokens: 4000 };
    const logs = [
      session("a", [{}], options),
      session("b", [{ tool: "Skill", input: { skill: "orders" } }], options),
    ];
    expect(adviceFor(/skill/, ...logs).setting).toBe(
      '{"skillOverrides":{"refunds":"user-invocable-only"}}',
    );
  });

  test("the proxy's saving is that of the cache-aware policy over the recorded run", () => {
    const records = session(
      "s",
      times(100, (at) => reading(`/f${at}.ts`, 1500)),
    );
    const opened = new Session(readTranscript(fileOf(records)), counterFor);
    const costUnder = (policy) => opened.replay(readPolicy(policy)).agents[0].bill.total;
    const advice = adviceFor(/proxy/, records);
    expect(advice.setting).toBe("context-inspector proxy --policy cache-aware -- claude");
    expect(advice.saving / (costUnder("recorded") - costUnder("cache-aware"))).toBeCloseTo(1, 2);
  });

  test("Codex is given its own settings", () => {
    const calls = times(30, (at) => [
      codex.item(item.call(`c${at}`)),
      codex.usage(5000 + 6000 * at, at),
      codex.item(item.output(`c${at}`, words(6000))),
    ]);
    const records = [
      codex.header("t"),
      codex.model("gpt-5.4"),
      codex.item(item.user("Go")),
      ...calls.flat(),
    ];
    const settings = reportOn(records).advice.map(({ setting }) => setting);
    expect(settings).toContain("tool_output_token_limit = 4000");
    expect(settings).toContain("model_auto_compact_token_limit = 67000");
    expect(settings.join()).not.toMatch(/claude|CacheTtl/i);
  });
});
