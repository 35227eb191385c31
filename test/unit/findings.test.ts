import { describe, expect, test, vi } from "vitest";
import { withEdits } from "../../src/policy/edits";
import { compactionsOf, forgottenText } from "../../src/analysis/findings/forgotten";
import { sightingsOf } from "../../src/analysis/visibility";
import { readTranscript } from "../../src/node/read-transcript";
import { review } from "../../src/analysis/findings/review";
import { call, replayWords, result, say, system, toolLoop, user, words } from "../support/chat";
import { compaction, jsonl, reply, text, typed, use } from "../support/claude-code";
import { cli, SAMPLE, SAMPLE_POLICY } from "../support/cli";
import { scratch } from "../support/scratch";
import { runInWords } from "../support/word-model";

vi.setConfig({ testTimeout: 120_000 });

/** A tool loop in which no call repeats another. */
const loop = (count, resultWords = 20) =>
  toolLoop(count, resultWords).map((message, at) =>
    at % 2 ? message : call(`c${at / 2 + 1}`, "look", `{"n":${at}}`),
  );

describe("search", () => {
  test("gives each stretch in which the text was visible, and the rule that ended it", () => {
    const messages = [
      user("go"),
      ...loop(8),
      call("again"),
      result("again", words(9, "r1 ")),
      say("done"),
    ];
    expect(sightingsOf("r1 ", replayWords(messages, { trim: { afterCycles: 2 } }))).toEqual([
      { from: 2, to: 3, end: { rule: "trim", loss: "it was trimmed", cycle: 4, message: 3 } },
      { from: 10, to: 10, end: undefined },
    ]);
  });

  test("does not see what a cap cut out, and does see what a summary kept", () => {
    const capped = replayWords(
      [user("go"), call("a"), result("a", `head ${words(50)} middle ${words(50)}`)],
      { maxResultTokens: 20 },
    );
    expect(["head", "middle"].map((text) => sightingsOf(text, capped).length)).toEqual([1, 0]);
    const summarised = replayWords([user("find the needle"), say("ok"), user("next"), ...loop(5)], {
      extends: "summary",
    });
    expect(sightingsOf("needle", summarised)).toEqual([{ from: 1, to: 7, end: undefined }]);
  });
});

test("what a recorded compaction forgot is listed as text for a prompt", () => {
  const log = jsonl([
    typed("Fix the checkout total."),
    typed("Never touch the main branch."),
    reply("m1", [
      text("See TICKET-42."),
      use("a", "Read", { paths: ["src/cart.ts", "src/tax.ts"] }),
    ]),
    ...compaction('The user asked to "fix the checkout total". I read cart.ts.'),
    reply("m2", [text("ok")]),
  ]);
  const [forgotten] = compactionsOf(replayWords(readTranscript(scratch({ "s.jsonl": log }))));
  expect(forgotten).toMatchObject({ cycle: 2, origin: "recorded" });
  expect(forgottenText(forgotten)).toBe(
    "I said earlier:\n- Never touch the main branch.\n\nFiles that came up: tax.ts\n\nIdentifiers that came up: TICKET-42",
  );
});

describe("findings", () => {
  const findingsOf = (messages, policy) => {
    const { run } = runInWords(messages, policy);
    return review([run], policy);
  };
  const turns = Array.from({ length: 30 }, () => [user(words(10)), say(words(10))]).flat();
  const task = [system(words(2000)), user("go")];

  test.each([
    ["overflow", [user("go"), ...loop(2, 300)], { window: 200, maxResultTokens: false }],
    ["task-left", turns, { window: 200, strategy: "recent" }],
    ["low-out-of-reach", turns, { window: 360, protect: [{ role: "user" }] }],
    ["back-to-back-bursts", turns, { window: 200, rolling: { high: 0.9, low: 0.85 } }],
    [
      "trim-costs-more",
      [...task, ...loop(40, 60)],
      { model: "claude-sonnet-4-5", cache: { breakpoints: "last" } },
    ],
    ["dominant-result", [user("go"), ...loop(1, 240)], { window: 1000 }],
  ])("%s is reported once, and its fix mends it", (rule, messages, policy) => {
    const [finding, ...repeats] = findingsOf(messages, policy).filter((each) => each.rule === rule);
    expect(repeats).toEqual([]);
    expect(
      findingsOf(messages, withEdits(policy, finding.fix.edits)).map((each) => each.rule),
    ).not.toContain(rule);
  });

  test("a rule that matches nothing names its place", () => {
    const policy = {
      protect: [{ tool: "look" }, { tool: "lok" }],
      trim: { tools: { gone: false } },
      tools: { bind: { none: { value: 1 } } },
    };
    expect(
      findingsOf([user("go"), ...loop(2)], policy).map(({ rule, path }) => path?.join(".") ?? rule),
    ).toEqual(["protect.1", "trim.tools.gone", "tools.bind.none"]);
  });
});

describe("the command line", () => {
  test("find prints ranges of cycles for each agent", () => {
    const { agents } = cli(
      "find",
      SAMPLE,
      "--policy",
      SAMPLE_POLICY,
      "--text",
      "You plan a test session",
      "--json",
    ).json();
    expect(agents).toMatchObject([
      { name: "planner", visible: [[1, 137]] },
      { name: "tester", visible: [] },
    ]);
  });

  test.each([
    [
      {
        expect: {
          maxTokens: 99_000,
          maxCost: 99,
          alwaysVisible: ["Explore checkout"],
          neverVisible: ["sk-live"],
        },
      },
      [],
    ],
    [{ expect: { maxTokens: 9000 } }, ["expect.maxTokens"]],
    [{ expect: { maxCost: 0.001 } }, ["expect.maxCost"]],
    [{ model: "home-made", expect: { maxCost: 99 } }, ["expect.maxCost"]],
    [
      { window: 9000, expect: { alwaysVisible: ["PLAN: test /catalogue"] } },
      ["expect.alwaysVisible"],
    ],
    [{ expect: { alwaysVisible: ["no such text"] } }, ["expect.alwaysVisible"]],
    [{ expect: { neverVisible: ["run-0042"] } }, ["expect.neverVisible"]],
    [{ extends: "full", window: 20_000 }, ["overflow"]],
  ])("check under %j fails with %j", (policy, rules) => {
    const { status, json } = cli(
      "check",
      SAMPLE,
      "--policy",
      scratch({ "p.json": policy }),
      "--json",
    );
    expect([
      ...new Set(
        json().findings.flatMap(({ severity, rule }) => (severity === "error" ? [rule] : [])),
      ),
    ]).toEqual(rules);
    expect(status).toBe(rules.length > 0 ? 1 : 0);
  });
});
