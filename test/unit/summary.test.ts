import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { viewOf } from "../../src/replay/replay";
import { entriesAt, tokensAt } from "../../src/engine/view";
import { summaryByModel } from "../../src/summary/by-model";
import { joinText } from "../../src/transcript/parts";
import { createInspection } from "../../src/inspector/inspection";
import { WRITERS } from "../../src/writers/writers";
import { policies, runs, SEEDED } from "../support/arbitraries";
import {
  call,
  countWords,
  read,
  replayWords,
  result,
  say,
  system,
  toolLoop,
  user,
  words,
} from "../support/chat";
import { scratch } from "../support/scratch";
import { faultsIn } from "../support/valid-request";
import { runInWords } from "../support/word-model";

/** A summariser that always uses all the room it is given. */
const write = ({ maxTokens }) => words(maxTokens, "S");
const turns = (count) =>
  Array.from({ length: count }, (_, at) => [
    user(words(10, `q${at + 1}`)),
    say(words(10, `a${at + 1}`)),
  ]).flat();
const whenFull = (summary) => ({
  strategy: "summary",
  window: 200,
  trim: false,
  maxResultTokens: false,
  summary,
});
/** A task of `taskWords`, then units of 20 tokens. */
const loop = (count, taskWords = 20) => [user(words(taskWords, "task")), ...toolLoop(count, 19)];

describe("summarising", () => {
  test("the preset keeps a running summary, in the place of the first message summarised, and the last messages", () => {
    const run = replayWords([system("rules"), ...turns(4)], { extends: "summary" }, { write });
    expect(run.view(2)).toEqual(["rules", "q1", "a1", "q2"]);
    expect(run.view(4)).toEqual(["rules", "S", "q3", "a3", "q4"]);
  });

  test("on reaching the high mark, all but the last messages go, in whole units", () => {
    const run = replayWords(loop(8), whenFull({ keepLast: 3, maxTokens: 40 }), { write });
    expect(run.when("removedNow")).toEqual([9]);
    expect(run.view()).toEqual(["task", "S", "{}", "r7", "{}", "r8"]);
    expect(run.outcomes[8]).toMatchObject({
      tokens: 100,
      removed: 12,
      byCategory: { summary: 40 },
    });
  });

  test('"fit" summarises just enough to reach the low mark', () => {
    const run = replayWords(loop(8), whenFull({ keepLast: "fit", maxTokens: 40 }), { write });
    expect(run.outcomes[8]).toMatchObject({ tokens: 140, removed: 8 });
  });

  test("above the low mark, the summary shrinks before any of the last messages go", () => {
    const run = replayWords(loop(8), whenFull({ keepLast: 10, maxTokens: 80 }), { write });
    expect(run.outcomes[8]).toMatchObject({ tokens: 150, removed: 6, byCategory: { summary: 30 } });
  });

  test("it shrinks to a quarter, and only then do they go", () => {
    const run = replayWords(loop(8), whenFull({ keepLast: 14, maxTokens: 120 }), { write });
    expect(run.outcomes[8]).toMatchObject({ tokens: 150, removed: 6, byCategory: { summary: 30 } });
  });

  test("an overflow summarises nothing", () => {
    const run = replayWords([...turns(3), user(words(300))], whenFull({}), { write });
    expect(run.outcomes.at(-1)).toMatchObject({ overflow: true, removed: 0, summary: undefined });
  });

  test(
    "any run gives valid views that keep what is protected, add up, and fit or cannot",
    { timeout: 120_000 },
    () => {
      const summaries = fc.record({
        when: fc.constantFrom("over-budget", "every-cycle"),
        keepLast: fc.constantFrom(0, 2, 7, "fit"),
        maxTokens: fc.constantFrom(16, 60, 1000),
      });
      const property = fc.property(
        runs,
        policies,
        summaries,
        fc.constantFrom(write, undefined),
        (messages, policy, summary, write) => {
          const run = replayWords(
            read(messages),
            { ...policy, strategy: "summary", summary },
            { write },
          );
          for (const [step, outcome] of run.outcomes.entries()) {
            const entries = entriesAt(run.history, step);
            expect(entries.reduce((sum, entry) => sum + tokensAt(entry, step), 0)).toBe(
              outcome.tokens,
            );
            expect(
              faultsIn(
                "anthropic",
                WRITERS.anthropic({ tools: [], messages: run.messagesAt(step) }),
              ),
            ).toEqual([]);
            expect(entries.filter(({ repair }) => repair === "summary").length).toBe(
              Math.sign(outcome.removed) || Number(outcome.byCategory.summary > 0),
            );
            expect(outcome.byCategory.summary).toBeLessThanOrEqual(summary.maxTokens);
            const held = run.history.sent.filter(
              ({ unit, protectedUntil }) => unit.from <= step && step < protectedUntil,
            );
            expect(held.every((entry) => entries.includes(entry))).toBe(true);
            // Over budget, all that could still go is smaller than the smallest summary.
            const removable = entries
              .filter(({ unit }) => unit.pinnedUntil <= step)
              .reduce((sum, entry) => sum + tokensAt(entry, step), 0);
            if (outcome.overBudget && !outcome.overflow) expect(removable).toBeLessThanOrEqual(16);
          }
        },
      );
      fc.assert(property, { ...SEEDED, numRuns: 400 });
    },
  );
});

const story = [
  user("Migrate the billing tables."),
  {
    ...call("a", "run", '{"file":"db/migrate.sql"}'),
    content: "Hello. I decided to keep the old ids because invoices use them.",
  },
  result("a", "applying\nIntegrityError: duplicate key INV-20417\nrolled back"),
  say("Retrying later."),
  user("Also fix the report."),
  ...toolLoop(60, 9),
];
const lastSummary = (run) => run.outcomes.findLast(({ summary }) => summary).summary;

describe("the extractive summary", () => {
  test("keeps the goal, decisions, errors, identifiers and what was done, through many summaries", () => {
    const { text, origin } = lastSummary(
      replayWords(story, { extends: "summary", summary: { maxTokens: 120 } }),
    );
    expect(origin).toBe("extractive");
    expect(text).toMatch(
      /^Extracts of earlier messages \(not model-written\):\nGoal:\n- Migrate the billing tables\./,
    );
    for (const kept of [
      "I decided to keep the old ids",
      "run: IntegrityError: duplicate key",
      "db/migrate.sql",
      "INV-20417",
      "Done:",
    ])
      expect(text).toContain(kept);
    expect(text).not.toContain("Hello");
  });

  test("names the tools that failed, though their results were cleared to one placeholder", () => {
    const use = (name, is_error) => [
      { role: "assistant", content: [{ type: "tool_use", id: name, name, input: {} }] },
      user([{ type: "tool_result", tool_use_id: name, content: words(50), is_error }]),
    ];
    const run = replayWords(
      [
        user("task"),
        ...use("read", false),
        ...use("build", true),
        ...use("lint", true),
        ...turns(2),
      ],
      { extends: "summary", clear: { trigger: 0, keep: 0, placeholder: "gone" } },
    );
    expect(lastSummary(run).text).toContain("Errors:\n- build: gone\n- lint: gone\n");
  });

  test("is the same every time", () => {
    expect(lastSummary(replayWords(story, { extends: "summary" }))).toEqual(
      lastSummary(replayWords(story, { extends: "summary" })),
    );
  });
});

describe("a model's summary", () => {
  function ask(write, inputTokens = 5000) {
    let request;
    const { sizes } = replayWords([...story, user("end")], whenFull({ maxTokens: 60 }), {
      write: (asked) => ((request ??= asked), "S"),
    });
    return summaryByModel(request, sizes, { write, inputTokens });
  }

  test("is used when it fits", async () => {
    expect(
      await ask(async (prompt) => (prompt.includes("IntegrityError") ? " It failed. " : "")),
    ).toMatchObject({ origin: "model", text: "Summary of earlier messages:\nIt failed." });
  });

  test.each([
    [() => Promise.reject(new Error("quota")), "quota"],
    [async () => " ", "it returned no text"],
    [async () => undefined, "it returned no text"],
    [async () => words(99), "it wrote 99 tokens where 55 were allowed"],
  ])("falls back to the extractive one, naming the failure", async (write, failure) => {
    expect(await ask(write)).toMatchObject({
      origin: "extractive",
      failure,
      text: expect.stringContaining("Migrate"),
    });
  });

  test("is written in parts that each fit its input, and miss nothing", async () => {
    const prompts = [];
    const { calls } = await ask(async (prompt) => `part-${prompts.push(prompt)}`, 150);
    expect(calls.length).toBeGreaterThan(2);
    expect(Math.max(...prompts.map(countWords))).toBeLessThanOrEqual(150);
    expect(prompts[1]).toContain("part-1");
    for (let cycle = 1; cycle < 12; cycle++) expect(prompts.join()).toContain(`r${cycle} w`);
  });
});

describe("in the inspector", () => {
  const policy = JSON.stringify({ extends: "summary", model: "gpt-4o" });
  const summaryAt = (worker, cycle) =>
    worker.detail({ kind: "summary", column: "main" }, { cycle, columns: ["main"] });

  function inspect(complete, stored = {}) {
    const kept = {};
    const host = { complete, keep: (key, summary) => (kept[key] = summary) };
    const worker = createInspection({
      call: async (name, ...args) => host[name](...args),
      notify() {},
    });
    worker.open({ file: scratch({ "t.json": turns(6) }), run: 1 }, stored);
    const preview = async () =>
      worker.preview(policy, "p.json") && (await worker.books(["main"])).charts[0];
    return {
      worker,
      preview,
      before: preview(),
      write: () =>
        worker.writeSummaries("main", { model: "gpt-4o-mini", inputTokens: 9000 }).then(() => kept),
    };
  }

  test("a summary has a row, and says which messages it stands for and who wrote it", () => {
    const { worker } = inspect();
    const { rows } = worker.frame({
      cycle: 6,
      columns: ["main"],
      unfolded: [],
      firstRow: 0,
      rowsWanted: 2,
    });
    expect(rows.map(({ cells }) => cells[0].fate)).toEqual(["summary", "summarised"]);
    expect(summaryAt(worker, 6)).toMatchObject({
      facts: expect.arrayContaining(["extractive, not model-written"]),
      reasons: [{ text: "Stands for messages 1–8." }],
    });
  });

  test("a model is asked once for each, its calls are charged, and they are there next time", async () => {
    let calls = 0;
    const { worker, preview, write } = inspect(() => `Number ${++calls}.`);
    const stored = await write();
    await write();
    const { digest, series } = await preview();
    expect([calls, digest.extractiveSummaries]).toEqual([4, 0]);
    expect(summaryAt(worker, 4).blocks[0].text).toContain("Number 2.");
    expect(summaryAt(inspect(undefined, stored).worker, 6).blocks[0].text).toContain("Number 4.");

    const free = Object.fromEntries(
      Object.entries(stored).map(([key, summary]) => [key, { ...summary, calls: [] }]),
    );
    const [{ inputTokens, outputTokens }] = Object.values(stored)[0].calls;
    expect(series.cost[2] - (await inspect(undefined, free).before).series.cost[2]).toBeCloseTo(
      (inputTokens * 0.15 + outputTokens * 0.6) / 1e6,
      10,
    );
  });

  test("cancelling keeps what was written", async () => {
    const answers = [() => "One.", () => null];
    const { worker, preview, write } = inspect(() => answers.shift()());
    expect(Object.values(await write())).toHaveLength(1);
    expect((await preview()).digest).toMatchObject({ summaries: 4, extractiveSummaries: 3 });
    expect(summaryAt(worker, 6).blocks[0].text).toContain("One.");
  });
});

test("a new summary breaks the cache from its place on", () => {
  const { reads, misses, run } = runInWords([system(words(2000)), ...turns(4)], {
    extends: "summary",
    model: "claude-sonnet-4-5",
  });
  expect([reads.at(-1), misses.at(-1)]).toEqual([2000, "summary"]);
  expect(joinText(viewOf(run, 3).messages[1].parts)).toContain("Goal:");
});
