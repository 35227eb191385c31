import { describe, expect, test } from "vitest";
import { viewOf } from "../../src/replay/replay";
import { readTranscript } from "../../src/node/read-transcript";
import { joinText } from "../../src/transcript/parts";
import { WRITERS } from "../../src/writers/writers";
import { jsonl } from "../support/claude-code";
import { codex, item } from "../support/logs";
import { asRecorded, inputTokens, lastView, readLines } from "../support/read";
import { scratch } from "../support/scratch";
import { runInWords } from "../support/word-model";

const developer = (text) => ({ ...item.user(text), role: "developer" });
const ofKind = (message, kind) => ({
  ...message,
  internal_chat_message_metadata_passthrough: { content_item_kinds: [kind] },
});
const turn = (word, tokens) => [
  codex.item(item.user(word)),
  codex.item(item.say(word.toUpperCase())),
  codex.usage(tokens, tokens),
];
const record = (input_tokens, fields = {}) => ({
  type: "token_usage_record",
  payload: { usage: { input_tokens }, ...fields },
});

test("base instructions count once, tools are tools, and metadata is never sent", () => {
  const namespace = { type: "namespace", name: "fs", tools: [{ type: "function", name: "ls" }] };
  const transcript = readLines([
    codex.header("s1"),
    codex.item({ type: "additional_tools", role: "developer", tools: [namespace] }),
    codex.item(ofKind(developer("rules"), "model.base_instructions")),
    codex.item(ofKind(item.user("Plugins are on."), "plugins.listing")),
    codex.item(item.user("# AGENTS.md instructions for /shop")),
    codex.item(ofKind(item.user("go"), "user.text")),
  ]);
  expect(transcript.agents[0].tools.map(({ name }) => name)).toEqual(["ls"]);
  expect(transcript.messages.map(({ injected, typed }) => injected ?? typed)).toEqual([
    false,
    "reminder",
    "instructions",
    true,
  ]);
  const { run } = runInWords(transcript, { extends: "recorded" });
  const { input, tools, instructions } = WRITERS.responses(viewOf(run, 0));
  expect([input[0], input.at(-1), tools, instructions]).toEqual([
    developer("rules"),
    item.user("go"),
    [namespace],
    undefined,
  ]);
});

test("another agent's message is input", () => {
  const message = (text) => codex.item({ type: "agent_message", content: item.user(text).content });
  const transcript = readLines([
    message("task"),
    codex.item(item.say("done")),
    message("again"),
    codex.item(item.say("done")),
  ]);
  expect(transcript.cycles).toHaveLength(2);
  expect(asRecorded(transcript)).toEqual(["task", "done", "again"]);
});

test.each(["within", "after"])(
  "a developer message that comes again %s a compaction is sent once",
  (where) => {
    const again = developer("DEV");
    const replacement_history = [item.user("go"), ...(where === "within" ? [again] : [])];
    const transcript = readLines([
      ...[codex.header("s1"), codex.item(again), ...turn("go", 10)],
      { ...codex.item(item.say("SUMMARY")), metadata: { compaction_output: true } },
      codex.compacted({ replacement_history }),
      ...(where === "after" ? [codex.item(again)] : []),
      codex.item(item.user("more")),
    ]);
    expect(asRecorded(transcript)).toEqual(["rules", "go", "DEV", "more"]);
    expect(lastView(transcript)).toEqual(["rules", "DEV", "go", "GO", "more"]);
  },
);

describe("a long result is cut in the middle", () => {
  const sentOf = (output, fields = {}, before = []) =>
    joinText(
      readLines([
        ...before,
        codex.item(item.call("a")),
        { ...codex.item(item.output("a", output)), ...fields },
      ]).messages[1].parts,
    );
  const limit = (tokens) => ({ metadata: { fallback_token_limit_override: tokens } });

  test("at 12,000 tokens of four bytes, unless the log states a limit", () => {
    expect(sentOf("x".repeat(48_000))).toHaveLength(48_000);
    expect(sentOf("x".repeat(48_400))).toMatch(/^x{24000}…100 tokens truncated…x{24000}$/);
    expect(sentOf("abcdefghijklmnop", limit(2))).toBe("abcd…2 tokens truncated…mnop");
    const policy = {
      type: "turn_context",
      payload: { truncation_policy: { mode: "bytes", limit: 5 } },
    };
    expect(sentOf("abcdefghij", {}, [policy])).toBe("abc…4 chars truncated…hij");
  });

  test("between characters, and across the parts of a list", () => {
    expect(sentOf("€€€€€€", limit(2))).toBe("€…3 tokens truncated…€");
    const parts = ["abcd", "efghijkl", "mnop"].map((text) => ({ type: "input_text", text }));
    expect(sentOf(parts, limit(2))).toBe(
      "abcd\nef…1 tokens truncated…kl\n[omitted 1 text items ...]",
    );
  });
});

test("a usage record is not counted again from its event, and one with no reply is still billed", () => {
  const { cycles } = readLines([
    ...[codex.item(item.user("go")), codex.item(item.say("one")), record(10), codex.usage(10, 10)],
    ...[codex.item(item.say("two")), record(20), codex.usage(20, 30), record(30)],
  ]);
  expect(cycles.map(({ usage }) => usage)).toMatchObject([
    { inputTokens: 10 },
    { inputTokens: 20, inner: [{ inputTokens: 30 }] },
  ]);
});

describe("a fork", () => {
  const at = (seconds, records) =>
    records.map((each) => ({ ...each, timestamp: new Date(1e12 + seconds * 1000).toISOString() }));

  test("does not take the calls that it copied for its own", () => {
    const transcript = readLines([
      ...at(0, [
        codex.header("child", { forked_from_id: "parent" }),
        codex.header("parent"),
        ...turn("one", 10),
      ]),
      ...at(0.1, [codex.item(item.user("two"))]),
      ...at(3, turn("two", 20).slice(1)),
    ]);
    expect(inputTokens(transcript)).toEqual([20]);
    expect(asRecorded(transcript)).toEqual(["rules", "one", "ONE", "two"]);
  });

  const forkOf = (id, thread_id, end_ordinal_exclusive) =>
    codex.header(id, {
      forked_from_id: thread_id,
      history_base: { thread_id, end_ordinal_exclusive },
    });
  const numbered = (from, records) =>
    jsonl(records.map((each, at) => ({ ordinal: from + at, ...each })));

  test("reads its history from its ancestors' files, as far as it branched", () => {
    const transcript = readTranscript(
      scratch({
        "sessions/2026/02/03/rollout-c.jsonl": numbered(8, [
          forkOf("c", "b", 8),
          ...turn("three", 30),
        ]),
        "sessions/2026/01/09/rollout-b.jsonl": numbered(4, [
          forkOf("b", "a", 4),
          ...turn("two", 20),
        ]),
        "archived_sessions/rollout-a.jsonl": numbered(0, [
          codex.header("a"),
          ...turn("one", 10),
          ...turn("later", 15),
        ]),
      }),
    );
    expect([inputTokens(transcript), transcript.problems]).toEqual([[30], []]);
    expect(asRecorded(transcript)).toEqual(["rules", "one", "ONE", "two", "TWO", "three"]);
  });

  test("says so when its parent is missing, or is itself", () => {
    for (const parent of ["gone", "s"])
      expect(readLines([forkOf("s", parent, 4), ...turn("two", 20)]).problems).toMatchObject([
        {
          place: { line: 1 },
          message: expect.stringContaining(`"${parent}", which was not found`),
        },
      ]);
  });
});
