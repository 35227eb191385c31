import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { codingLog } from "../../scripts/sample/coding";
import { linesAt, topicsAt } from "../../src/analysis/contents/lines";
import { weighing } from "../../src/analysis/contents/offers";
import { toolReport } from "../../src/analysis/reports/tool-report";
import { columnOf } from "../../src/inspector/columns";
import { counterFor } from "../../src/node/tokenizer";
import { rewriteFor } from "../../src/policy/changes";
import { parsePolicy } from "../../src/policy/parse";
import { Session } from "../../src/replay/session";
import { forColumn } from "../../webview/policy/targets";
import { policies, runs, SEEDED } from "../support/arbitraries";
import { call, policyOf, read, result, say, system, user, words } from "../support/chat";
import { jsonl, typed } from "../support/claude-code";
import { inspect } from "../support/inspection";
import { PROMPT_TOKENS, reading, session, times } from "../support/spending";

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const titleOf = ({ name, folder = "", subject = "" }) => `${name} ${folder}${subject}`.trim();
const define = (name, size = 100) => ({
  type: "function",
  function: { name, description: words(size), parameters: { type: "object" } },
});
const TOOLS = ["look", "shot", "idle", "mcp__desk__find", "mcp__desk__close"].map((name) =>
  define(name),
);

/** Replies cost nothing, so that a bill is the cost of the input alone. */
const FREE_OUTPUT = {
  "*": { prices: { input: 3, cacheRead: 0.3, cacheWrite: 3.75, output: 0 } },
};

async function linesOf(
  { worker, columns },
  { column = columns[0], cycle = Infinity, opened } = {},
) {
  const query = { column: column.name, cycle, opened };
  const { lines } = await worker.appraisedContents(query, column.agent);
  return Object.fromEntries(lines.map((line) => [titleOf(line), line]));
}

/** Checks every column at every cycle. `totalOf` gives what its input cost, from the column's account. */
async function expectToAddUp({ worker, columns, books, frame, reading }, totalOf) {
  const { accounts } = await books();
  for (let cycle = 1; cycle <= reading.transcript.cycleCount; cycle++) {
    const { gauges } = frame(cycle, { rowsWanted: 1 });
    for (const [at, column] of columns.entries()) {
      const query = { column: column.name, cycle };
      if (cycle === 1) await worker.appraisedContents(query, column.agent);
      const { lines, costs } = worker.contents(query);
      expect(sum(lines.map(({ tokens }) => tokens))).toBe(gauges[at]?.tokens ?? 0);
      expect(new Set(lines.map(({ key }) => key)).size).toBe(lines.length);
      const parts = [...lines.map(({ cost }) => cost), costs.rest];
      expect(Math.min(...parts)).toBeGreaterThanOrEqual(0);
      expect(sum(parts)).toBeCloseTo(totalOf(accounts[at].costs, column), 9);
    }
  }
}

describe("tokens add up to the view, and costs to the agent's input", () => {
  test("for any run under any policy", async () => {
    const more = fc.record({
      model: fc.constantFrom("claude-sonnet-4-6", "gpt-4o"),
      cache: fc.constantFrom({}, { ttl: "1h" }, { breakpoints: "none" }),
      tools: fc.constantFrom({}, { each: { idle: { hide: true } } }),
      window: fc.integer({ min: 800, max: 2000 }),
    });
    const property = fc.asyncProperty(
      runs,
      policies,
      more,
      fc.boolean(),
      (messages, policy, more, sums) =>
        expectToAddUp(
          inspect(
            { tools: TOOLS, messages },
            { ...policy, ...more, ...(sums && { strategy: "summary" }), models: FREE_OUTPUT },
          ),
          ({ cost }) => cost,
        ),
    );
    await fc.assert(property, { ...SEEDED, numRuns: 60 });
  });

  test("for any log with usage, hidden overhead and compactions", async () => {
    const step = fc.record({
      tool: fc.constantFrom("Bash", "Read", "mcp__desk__find"),
      tokens: fc.integer({ min: 1, max: 3000 }),
      pause: fc.constantFrom(5, 5, 5, 900),
      compacts: fc.constantFrom(false, false, false, false, true),
      // The provider may report far more or less than the log holds.
      usage: fc.constantFrom(
        undefined,
        undefined,
        undefined,
        { input_tokens: 7000 },
        {
          cache_read_input_tokens: 0,
          cache_creation_input_tokens: 500,
        },
      ),
    });
    const property = fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 12 }), (steps) =>
      expectToAddUp(
        inspect(jsonl(session("a", steps)), {
          models: FREE_OUTPUT,
          trim: { afterCycles: 2 },
          agents: { real: { replays: "main", extends: "recorded" } },
        }),
        ({ cost, recordedCost }, { kind }) => (kind === "recorded" ? recordedCost : cost),
      ),
    );
    await fc.assert(property, { ...SEEDED, numRuns: 30 });
  });
});

describe("lines", () => {
  const instructions = typed(
    `<system-reminder>\nContents of /work/shop/CLAUDE.md (project instructions):\n\n${words(900)}\n</system-reminder>`,
  );
  const log = jsonl(
    session(
      "a",
      [
        reading("/work/shop/orders.ts", 3000),
        reading("/work/shop/cart.ts", 1000),
        reading("/work/shop/orders.ts", 4000),
        ...times(5, { tokens: 40 }),
      ],
      { opening: [instructions], openingTokens: 900 },
    ),
  );

  test("name files, instructions and hidden overhead, and group what is small", async () => {
    const lines = await linesOf(inspect(log, "cache-aware"));
    expect(Object.keys(lines).slice(0, 4)).toEqual([
      "Hidden overhead",
      "Read /work/shop/orders.ts",
      "Read /work/shop/cart.ts",
      "Instructions CLAUDE.md",
    ]);
    expect(lines["Hidden overhead"].tokens / PROMPT_TOKENS).toBeCloseTo(1, 1);
    expect(lines["Hidden overhead"].row).toEqual({ kind: "hidden" });
    expect(lines["Read /work/shop/orders.ts"]).toMatchObject({
      note: "2 results",
      row: { kind: "message", index: 7 },
    });
    expect(lines["Instructions CLAUDE.md"].isProtected).toBe(true);
    expect(Object.values(lines).map(({ note }) => note)).toContain("5 small results");
  });

  test("charge a result once as it is written to the cache, and then as it is read", async () => {
    const { tokens, cost } = (await linesOf(inspect(log, "cache-aware")))[
      "Read /work/shop/cart.ts"
    ];
    expect(cost).toBeCloseTo((tokens * (6.25 + 6 * 0.5)) / 1e6, 6);
  });

  test("list their items, the largest first, only when opened", async () => {
    const inspection = inspect(log, "cache-aware");
    const { key, items } = (await linesOf(inspection))["Read /work/shop/orders.ts"];
    expect(items).toBeUndefined();
    const opened = (await linesOf(inspection, { opened: key }))["Read /work/shop/orders.ts"];
    expect(opened.items.map(({ row }) => row.index)).toEqual([7, 3]);
  });

  test("give each tool a line, and each MCP server one", async () => {
    const messages = [system("Help."), user("go"), call("a", "mcp__desk__find"), result("a", "ok")];
    const lines = await linesOf(inspect({ model: "gpt-4o", tools: TOOLS, messages }));
    expect(lines["MCP server desk"]).toMatchObject({
      note: "2 tools, 1 called",
      offer: { edits: [{ path: ["tools", "each", "mcp__desk__close", "hide"], value: true }] },
    });
    expect(lines["Tool idle"]).toMatchObject({ offer: { label: "Hide", tokens: 0 } });
    expect(lines["Tool idle"].offer.extraCost).toBeLessThan(0);
    expect(lines["System prompt"].offer).toBeUndefined();
  });

  test("name a call without what the policy binds", async () => {
    const args = '{"key": "k-123456789", "town": "Leeds"}';
    const messages = [user("go"), call("a", "look", args), result("a", words(50))];
    const inspection = inspect(messages, { tools: { bind: { key: { env: "KEY" } } } });
    const { key } = (await linesOf(inspection))["look Leeds"];
    const { items } = (await linesOf(inspection, { opened: key }))["look Leeds"];
    expect(items.map(({ text }) => text)).toEqual(["look Leeds"]);
  });

  test("keep a tool's size when others are hidden from a calibrated run", async () => {
    const log = codingLog({ tasks: 1 });
    const before = await linesOf(inspect(log));
    const { edits } = before["MCP server backoffice"].offer;
    const each = Object.fromEntries(edits.map(({ path }) => [path[2], { hide: true }]));
    const after = await linesOf(inspect(log, { tools: { each } }));
    const keptTokens = (lines) =>
      sum(
        Object.values(lines).map(({ category, name, tokens }) =>
          category === "system" && name !== "MCP server" ? tokens : 0,
        ),
      );
    expect(keptTokens(after) / keptTokens(before)).toBeCloseTo(1, 1);
    expect(Object.values(after).filter(({ tokens }) => tokens < 0)).toEqual([]);
  });

  test("show no cost for a model without a price, and nothing before an agent's first call", async () => {
    const messages = [user("go"), say("one", "first"), say("two", "second")];
    const inspection = inspect({ model: "home-made", messages });
    expect((await linesOf(inspection))["Typed messages"].cost).toBeNull();
    expect(inspection.worker.contents({ column: "second", cycle: 1 })).toMatchObject({
      cycle: undefined,
      lines: [],
    });
  });

  test("are not appraised once a later cycle is asked for", async () => {
    const { worker } = inspect(log);
    // Each look at the clock takes a millisecond, so the work needs several slices on any machine.
    let now = 0;
    const clock = vi.spyOn(performance, "now").mockImplementation(() => now++);
    const appraised = worker.appraisedContents({ column: "main", cycle: 8 }, "main");
    worker.contents({ column: "main", cycle: 9 });
    clock.mockRestore();
    expect(await appraised).toBeUndefined();
  });
});

describe("an offer, applied as the page applies it, shrinks its line to the size that it names", () => {
  const replaysUnder = (transcript, file) =>
    new Session(transcript, counterFor).replay(file).agents;

  /** Returns the labels of the offers that it checked. */
  function checkOffers(document, policy) {
    const [transcript, file] = [read(document), policyOf(policy)];
    const replays = replaysUnder(transcript, file);
    const scene = { policy: file.policy, columns: replays.map(columnOf) };
    return replays.flatMap((replay, at) => {
      const step = replay.outcomes.length - 1;
      const lines = linesAt(replay, step);
      const steps = weighing(lines, replay, step);
      let next;
      while (!(next = steps.next()).done);
      return next.value.flatMap(({ offer }, rank) => {
        if (!offer) return [];
        const text = forColumn(scene.columns[at], scene, offer.edits).reduce(
          (text, change) => rewriteFor(change, text, {})(text),
          file.text,
        );
        const after = replaysUnder(transcript, parsePolicy(text, "p.json"))[at];
        const keys = lines[rank].members.map(({ key }) => key);
        const left = topicsAt(after, step).filter(({ topic }) => keys.includes(topic.key));
        expect(sum(left.map(({ tokens }) => tokens))).toBe(offer.tokens);
        expect(offer.tokens).toBeLessThan(lines[rank].tokens);
        expect(after.bill.total - replay.bill.total).toBeCloseTo(offer.extraCost, 9);
        return offer.label;
      });
    });
  }

  test("for any run under any policy", () => {
    const seen = new Set();
    const property = fc.property(runs, policies, (messages, policy) => {
      const labels = checkOffers(
        { model: "gpt-4o", tools: TOOLS, messages },
        { ...policy, window: 3000 },
      );
      for (const label of labels) seen.add(label);
    });
    fc.assert(property, { ...SEEDED, numRuns: 40 });
    expect([...seen]).toEqual(expect.arrayContaining(["Hide", "Trim sooner", "Trim arguments"]));
  });

  const messages = [
    user("go"),
    ...times(30, (at) => [
      call(`c${at}`, "look", `{"path": "f${at}"}`),
      result(`c${at}`, words(at === 29 ? 7000 : 1000, `r${at}`)),
    ]).flat(),
  ];
  test.each([
    [{ extends: "cache-aware" }, "Cap at 4k"],
    [{ extends: "cache-aware", trim: false }, "Trim"],
    [{ extends: "recent" }, "Trim"],
  ])("under %j, where it is %s", (policy, label) => {
    expect(checkOffers({ model: "claude-sonnet-4-6", messages }, policy)).toContain(label);
  });

  test("and none overrules a tool that is never trimmed, a protection or the strategy", () => {
    const document = { model: "gpt-4o", messages };
    expect(checkOffers(document, { trim: { tools: { look: false } } })).toEqual(["Cap at 4k"]);
    expect(checkOffers(document, { protect: [{ tool: "look" }] })).toEqual([]);
    expect(checkOffers(document, { extends: "full" })).toEqual([]);
  });
});

test("the report on tools prices each tool's definition, arguments and results", () => {
  const messages = [user("go"), call("a", "look"), result("a", words(500)), say("Seen.")];
  const policy = policyOf({
    models: FREE_OUTPUT,
    cache: { breakpoints: "none" },
    tools: { each: { idle: { hide: true } } },
  });
  const transcript = read({ model: "claude-sonnet-4-6", tools: TOOLS, messages });
  const [replay] = new Session(transcript, counterFor).replay(policy).agents;
  const tools = Object.fromEntries(toolReport(replay).tools.map((line) => [line.name, line]));
  expect(Object.keys(tools)[0]).toBe("look");
  expect(tools.idle.before.cost).toBeCloseTo((tools.idle.before.sent * 3) / 1e6, 9);
  expect(tools.idle.after.cost).toBe(0);
  expect(tools.look.after.cost).toBeGreaterThan((tools.look.after.sent * 3) / 1e6);
});
