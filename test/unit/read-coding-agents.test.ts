import { describe, expect, test } from "vitest";
import { joinText } from "../../src/transcript/parts";
import { read } from "../support/chat";
import { codex, copilotRequest, DOCUMENTS, gemini, item, LINES } from "../support/logs";
import { asRecorded, callers, inputTokens, lastView, readLines } from "../support/read";

describe("Codex", () => {
  const turn = (word, tokens, total) => [
    codex.item(item.user(word)),
    codex.item(item.say(word.toUpperCase())),
    codex.usage(tokens, total),
  ];

  test("events add nothing twice, and a compaction applies only as recorded", () => {
    const transcript = readLines(LINES["codex-rollout"]);
    expect(inputTokens(transcript)).toEqual([100, 120, undefined]);
    expect(transcript.agents).toMatchObject([{ window: 9000, cycles: { 0: { model: "gpt-5" } } }]);
    expect(
      transcript.messages.filter(({ typed }) => typed).map(({ parts }) => joinText(parts)),
    ).toEqual(["go", "more"]);
    expect(lastView(transcript).slice(2)).toEqual(["go", "{}", "found", "done", "more"]);
    expect(asRecorded(transcript)).toEqual([
      "rules",
      "go",
      expect.stringContaining("compaction"),
      "more",
    ]);
  });

  test("usage that precedes its reply is still that reply's", () => {
    const transcript = readLines([
      codex.item(item.user("go")),
      codex.usage(100, 100),
      ...[item.call("a"), item.output("a", "found")].map(codex.item),
      codex.usage(120, 220),
      codex.item(item.say("done")),
    ]);
    expect(inputTokens(transcript)).toEqual([100, 120]);
  });

  test("a rollback abandons whole turns", () => {
    const rollback = codex.event({ type: "thread_rolled_back", num_turns: 1 });
    const transcript = readLines([
      ...turn("one", 10, 10),
      ...turn("two", 20, 30),
      rollback,
      ...turn("three", 20, 50),
    ]);
    expect(lastView(transcript)).toEqual(["one", "ONE", "three"]);
  });

  test("a fork after its parent counts what it repeats once, and abandons the rest", () => {
    const transcript = readLines([
      codex.header("s1"),
      ...turn("one", 10, 10),
      ...turn("two", 20, 30),
      codex.header("s2", { forked_from_id: "s1" }),
      codex.header("s1"),
      ...turn("one", 10, 10),
      ...turn("three", 21, 31),
    ]);
    expect(inputTokens(transcript)).toEqual([10, 20, 21]);
    expect(lastView(transcript)).toEqual(["rules", "one", "ONE", "three"]);
  });

  test("unrelated sessions in one file share nothing", () => {
    const transcript = readLines([
      codex.header("s1"),
      ...turn("one", 10, 10),
      codex.header("s2"),
      ...turn("two", 11, 11),
    ]);
    expect(callers(transcript)).toEqual(["main", "session 2"]);
    expect(lastView(transcript, {}, "session 2")).toEqual(["rules", "two"]);
  });

  test("an early rollout has bare items", () => {
    const header = { id: "s", timestamp: "2025-01-01", instructions: null };
    const transcript = readLines([
      header,
      { record_type: "state" },
      item.user("go"),
      item.say("ok"),
    ]);
    expect(transcript).toMatchObject({ format: "codex-rollout", cycles: { length: 1 } });
  });
});

describe("Gemini CLI", () => {
  test("the later write of a message wins, results count once, and a rewind is kept out", () => {
    const transcript = readLines(LINES["gemini-cli"]);
    expect(inputTokens(transcript)).toEqual([100, 120, 130, undefined]);
    expect(lastView(transcript)).toEqual(["go", "{}", "found", "done", "right"]);
  });

  test("a whole session has its results in its calls, and its notes are shown but not sent", () => {
    const transcript = read(DOCUMENTS["gemini-cli"]);
    expect(lastView(transcript)).toEqual(["go", "{}", "found"]);
    expect(joinText(transcript.messages.at(-1).parts)).toBe("update");
  });

  test("a list written again is a compaction only if it replaces messages", () => {
    const history = [
      gemini.user("u1", "go"),
      gemini.say("g1", "one"),
      gemini.user("u2", "on"),
      gemini.say("g2", "two"),
    ];
    const rewritten = (messages) =>
      readLines([gemini.header, ...history, { $set: { messages } }, gemini.user("u3", "next")]);
    expect(asRecorded(rewritten(history))).toEqual(["go", "one", "on", "two", "next"]);
    const compressed = rewritten([gemini.user("s", "snapshot"), ...history.slice(3)]);
    expect(asRecorded(compressed)).toEqual(["snapshot", "two", "next"]);
    expect(lastView(compressed)).toEqual(["go", "one", "on", "two", "next"]);
    expect(compressed.cycles).toHaveLength(3);
  });
});

describe("Copilot Chat", () => {
  test.each([
    ["an export", () => read(DOCUMENTS["copilot-chat"])],
    ["a log of changes", () => readLines(LINES["copilot-chat"])],
  ])("%s has rounds, flattened results, a summary and usage", (_, open) => {
    const transcript = open();
    expect(transcript.messages.map(({ parts }) => joinText(parts))).toEqual([
      "rendered",
      "{}",
      "one\ntwo",
      "summary",
      "done",
    ]);
    expect(inputTokens(transcript)).toEqual([undefined, 700]);
    expect(asRecorded(transcript)).toEqual(["summary"]);
  });

  test("a request without rounds has what the chat showed", () => {
    const { messages } = read({ requests: [{ ...copilotRequest, result: {} }] });
    expect(messages.map(({ parts }) => joinText(parts))).toEqual(["typed", "shown"]);
  });

  test("a change cannot reach a prototype", () => {
    const changes = [
      ["__proto__", "polluted"],
      ["requests", "length"],
      ["constructor", "prototype", "polluted"],
    ];
    const { problems } = readLines([
      ...LINES["copilot-chat"],
      ...changes.map((k) => ({ kind: 1, k, v: 1 })),
    ]);
    expect(problems.map(({ place }) => place.line)).toEqual([4, 5, 6]);
    expect({}).not.toHaveProperty("polluted");
  });
});
