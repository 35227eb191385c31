import { describe, expect, test } from "vitest";
import { describeLoggedTotal } from "../../src/analysis/reports/costs";
import { costsOf, describeAssumptions } from "../../src/replay/replay";
import { words } from "../support/chat";
import { reply, text, typed } from "../support/claude-code";
import { codex, item } from "../support/logs";
import { readLines } from "../support/read";
import { runInWords } from "../support/word-model";

const RECORDED = { extends: "recorded" };
const claudeCall = (model, usage, ...more) =>
  readLines([
    typed("go"),
    reply("m1", [text("ok")], { model, usage: { output_tokens: 1000, ...usage } }),
    ...more,
  ]);
const recordedCost = (transcript, policy = {}) =>
  costsOf(runInWords(transcript, { ...RECORDED, ...policy }).run).recordedCost;

const codexUsage = (last_token_usage) =>
  codex.event({ type: "token_count", info: { last_token_usage } });
const codexCall = (model, usage, ...before) =>
  readLines([
    ...before,
    codex.model(model),
    codex.item(item.user("go")),
    codex.item(item.say("ok")),
    codexUsage({ output_tokens: 1000, ...usage }),
  ]);

describe("a call's cost includes", () => {
  const input_tokens = 100_000;

  test.each([
    ["nothing more", "claude-opus-4-8", {}, 0.525],
    ["fast mode", "claude-opus-4-8", { speed: "fast" }, 2 * 0.525],
    ["fast mode at its earlier rate", "claude-opus-4-6", { speed: "fast" }, 6 * 0.525],
    ["a batch's discount", "claude-opus-4-8", { service_tier: "batch" }, 0.525 / 2],
    ["searches", "claude-opus-4-8", { server_tool_use: { web_search_requests: 5 } }, 0.575],
  ])("%s", (_, model, usage, dollars) => {
    expect(recordedCost(claudeCall(model, { input_tokens, ...usage }))).toBeCloseTo(dollars, 6);
  });

  test("each of its passes, at its own model's price, though its prompt is only the last", () => {
    const pass = (type, input_tokens, model?) => ({
      type,
      model,
      input_tokens,
      output_tokens: 1000,
    });
    const iterations = [
      pass("message", 10_000),
      pass("advisor_message", 20_000, "claude-opus-4-8"),
      pass("message", 11_000),
    ];
    const transcript = claudeCall("claude-haiku-4-5", { input_tokens: 21_000, iterations });
    expect(runInWords(transcript, RECORDED).tokens).toEqual([11_000]);
    expect(recordedCost(transcript)).toBeCloseTo(0.015 + 0.125 + 0.016, 6);
  });

  test("Codex's cache writes and its class of service", () => {
    const plain = recordedCost(codexCall("gpt-5.6-terra", { input_tokens }));
    const priority = codex.event({
      type: "thread_settings_applied",
      thread_settings: { service_tier: "priority" },
    });
    expect(recordedCost(codexCall("gpt-5.6-terra", { input_tokens }, priority))).toBeCloseTo(
      2 * plain,
      6,
    );
    expect(
      recordedCost(
        codexCall("gpt-5.6-terra", { input_tokens, cache_write_input_tokens: input_tokens }),
      ),
    ).toBeGreaterThan(1.2 * plain);
  });
});

describe("what a log says comes before what is assumed", () => {
  const NEW = "claude-opus-5-99";

  test("a window is never below a call that succeeded", () => {
    const windowOf = (model, input_tokens) =>
      runInWords(claudeCall(model, { input_tokens }), RECORDED).window;
    expect(windowOf("home-made", 100_000)).toEqual({ tokens: 128_000, source: "assumed" });
    expect(windowOf("home-made", 150_000)).toEqual({ tokens: 200_000, source: "calls" });
    expect(windowOf("claude-sonnet-4-5", 300_000)).toEqual({ tokens: 1e6, source: "calls" });
    expect(windowOf(NEW, 1_200_000)).toEqual({ tokens: 1_200_000, source: "calls" });
  });

  test("its total corrects an assumed price, unless the policy gives one", () => {
    const usage = { input_tokens: 100_000 };
    const total = {
      type: "cost-state",
      modelUsage: { [NEW]: { inputTokens: 200_000, outputTokens: 2000, costUSD: 6 } },
    };
    const [assumed, logged] = [claudeCall(NEW, usage), claudeCall(NEW, usage, total)];
    const noticeOf = (transcript) => describeAssumptions(runInWords(transcript, RECORDED).run);
    expect(noticeOf(assumed)).toMatch(
      /window of 1,000,000, price and rules are assumed from claude-opus-5-\d/,
    );
    expect(noticeOf(logged)).not.toContain("price and");
    expect(recordedCost(logged)).toBeCloseTo(3, 6);
    expect(describeLoggedTotal(logged)).toContain("$6.00");
    expect(
      recordedCost(logged, { models: { [NEW]: { prices: { input: 1, output: 0 } } } }),
    ).toBeCloseTo(0.1, 6);
    expect(recordedCost(claudeCall(NEW, usage, { ...total, hasUnknownModelCost: true }))).toBe(
      recordedCost(assumed),
    );
  });
});

test("a log with only totals is simulated to add up to them, and no call is said to be recorded", () => {
  const model = "gpt-5-mini";
  const turn = (id) => [typed(words(2000)), reply(id, [text("ok")], { model })];
  const counts = { inputTokens: 10_000, cacheReadInputTokens: 8000, outputTokens: 3000 };
  const { bill, tokens, recordedCosts } = runInWords(
    readLines([
      ...turn("m1"),
      ...turn("m2"),
      { type: "cost-state", modelUsage: { [model]: counts } },
    ]),
    RECORDED,
  );
  expect(tokens[0] + tokens[1]).toBeCloseTo(18_000, -2);
  expect(bill.total).toBeCloseTo((10_000 * 0.25 + 8000 * 0.025 + 3000 * 2) / 1e6, 4);
  expect(recordedCosts).toEqual([null, null]);
});

test("a run that never used its cache is simulated without it, and a policy with it", () => {
  const turn = (id, input_tokens) => [
    typed("go"),
    reply(id, [text("ok")], { usage: { input_tokens } }),
  ];
  const transcript = readLines([...turn("m1", 50_000), ...turn("m2", 50_010)]);
  expect(runInWords(transcript, RECORDED).bill.total).toBeCloseTo(recordedCost(transcript), 9);
  expect(runInWords(transcript, { extends: "full" }).reads).toEqual([0, 50_000]);
});

test("only the run as recorded pays for its own compaction", () => {
  const record = { type: "token_usage_record", payload: { usage: { input_tokens: 100_000 } } };
  const transcript = readLines([
    codex.model("gpt-5"),
    codex.item(item.user("go")),
    codex.item(item.say("ok")),
    record,
    record,
  ]);
  const costUnder = (preset) => runInWords(transcript, { extends: preset }).bill.total;
  expect(costUnder("recorded") - costUnder("full")).toBeCloseTo(0.125, 6);
});

describe("a best-effort cache", () => {
  /** Each turn adds 1,280 tokens, and `reads` are what the provider says it served. */
  const run = (reads, policy) =>
    runInWords(
      readLines([
        codex.model("gpt-5"),
        ...reads.flatMap((read, at) => [
          codex.item(item.user(words(at ? 1279 : 1280))),
          codex.item(item.say("ok")),
          ...(read === undefined
            ? []
            : [codexUsage({ input_tokens: 1280 * (at + 1), cached_input_tokens: read })]),
        ]),
      ]),
      policy,
    );

  test("serves what the log says it did, and its mean share where the log is silent", () => {
    const { reads, misses } = run([0, 1280, 0, 2560, undefined], RECORDED);
    expect(reads).toEqual([0, 1280, 0, 2560, 2560]);
    expect(misses).toEqual(["first", undefined, "provider", "provider", "provider"]);
  });

  test("is as lucky under a policy, but serves nothing that the policy changed", () => {
    const reads = [0, 640, 2560, 3840];
    expect(run(reads, { extends: "full" }).reads).toEqual(reads);
    // Only the first message stays where it was.
    expect(run(reads, { window: 5000, reserve: 0 }).reads).toEqual([0, 640, 2560, 1280]);
  });

  test("is a best case without usage", () => {
    expect(run([undefined, undefined, undefined], RECORDED).reads).toEqual([0, 1280, 2560]);
  });
});
