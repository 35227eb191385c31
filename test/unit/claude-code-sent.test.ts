import { appendFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { viewOf } from "../../src/replay/replay";
import { TranscriptFile } from "../../src/node/transcript-file";
import { joinText } from "../../src/transcript/parts";
import { WRITERS } from "../../src/writers/writers";
import { words } from "../support/chat";
import { answer, compaction, jsonl, reply, text, typed, use } from "../support/claude-code";
import { asRecorded, callers, lastView, readLines } from "../support/read";
import { scratch } from "../support/scratch";
import { runInWords } from "../support/word-model";

let count = 0;
const attached = (attachment, fields = {}) => ({
  type: "attachment",
  uuid: `a${++count}`,
  attachment,
  ...fields,
});
const reminder = (content) => `<system-reminder>\n${content}\n</system-reminder>`;
const rendered = (type, content, renderedRole = "user", fields = {}) =>
  attached({ type }, { rendered: [{ content }], renderedRole, ...fields });
const tool = { name: "Read", description: "Reads", input_schema: { type: "object" } };
const snapshot = (fields = {}) =>
  attached({ type: "prompt_snapshot", systemPrompt: ["Be", "__BOUNDARY__", "brief"], ...fields });
const laterSnapshot = (fields = {}) =>
  snapshot({ cliPrefix: "Hello", tools: [{ schema: tool }], ...fields });

function sent(transcript, step = 0, policy = { extends: "recorded" }) {
  const { run } = runInWords(transcript, policy);
  return WRITERS.anthropic(viewOf(run, step));
}
const turnsOf = ({ messages }) =>
  messages.map(({ role, content }) => [
    role,
    ...(Array.isArray(content) ? content.map((block) => block.text ?? block.type) : [content]),
  ]);

describe("attachments", () => {
  const opening = () => [
    typed("go"),
    rendered("date", reminder("Monday"), "system"),
    rendered("instructions", "RULES"),
    rendered("some_new_kind", "NEWS"),
    reply("m1", [use("a")]),
  ];

  test("each is its own kind, and stands where it was sent", () => {
    const transcript = readLines([...opening(), laterSnapshot({ systemTurns: true })]);
    expect(transcript.messages.map(({ injected, typed }) => injected ?? typed)).toEqual([
      ...["instructions", "reminder", true, "environment", false],
    ]);
    expect(turnsOf(sent(transcript))).toEqual([
      ["user", "RULES", "NEWS", "go"],
      ["system", "Monday"],
    ]);
  });

  test("a model without system messages is sent them as reminders, also in a log that is followed", () => {
    const file = scratch({ "s.jsonl": jsonl(opening()) });
    const log = new TranscriptFile(file);
    log.update();
    appendFileSync(file, jsonl([laterSnapshot()]));
    log.update();
    expect(turnsOf(sent(log.transcript))).toEqual([
      ["user", reminder("Monday"), "RULES", "NEWS", "go"],
    ]);
  });

  test("they go ahead of their prompt though another agent has spoken since", () => {
    const sub = { isSidechain: true, agentId: "x" };
    const transcript = readLines([
      typed("go"),
      typed("task", sub),
      reply("s1", [text("done")], sub),
      rendered("instructions", "RULES"),
      reply("m1", [text("ok")]),
    ]);
    expect(asRecorded(transcript, "main")).toEqual(["RULES", "go"]);
    expect(asRecorded(transcript, "agent-x")).toEqual(["task"]);
    expect(
      transcript.cycles.map(({ reply, messagesBefore }) => reply.index - messagesBefore),
    ).toEqual([0, 0]);
  });

  test("a rewind abandons those of its prompt", () => {
    const first = reply("m1", [text("ok")]);
    const transcript = readLines([
      typed("one"),
      first,
      typed("two", { parentUuid: first.uuid }),
      rendered("file", "FILE"),
      reply("m2", [text("fine")]),
      typed("three", { parentUuid: first.uuid }),
    ]);
    expect(asRecorded(transcript)).toEqual(["one", "ok", "three"]);
  });

  test("an older log gives their text, but not what only the person saw", () => {
    const { messages, problems } = readLines([
      typed("go"),
      attached({ type: "nested_memory", content: { content: "Never push" } }),
      attached({ type: "hook_additional_context", content: ["one", "two"] }),
      attached({ type: "hook_success", hookEvent: "PostToolUse", content: "all is well" }),
      attached({ type: "queued_command", prompt: "and this" }),
    ]);
    expect(messages.map(({ injected, parts }) => [injected, joinText(parts)])).toEqual([
      [undefined, "go"],
      ["instructions", "Never push"],
      ["hook", "one\ntwo"],
      [undefined, "and this"],
    ]);
    expect(problems).toEqual([]);
  });

  test("instructions and a loaded skill outlast trimming and rolling, while a reminder does not", () => {
    const loop = (n) => [
      reply(`m${n}`, [use(`c${n}`)]),
      typed([answer(`c${n}`, words(40, `r${n}`))]),
    ];
    const transcript = readLines([
      typed("go"),
      rendered("instructions", "RULES"),
      rendered("todo_reminder", "TODO"),
      reply("m0", [use("s", "Skill")]),
      typed([answer("s", words(30, "SKILL"))]),
      ...[1, 2, 3, 4, 5, 6, 7, 8].flatMap(loop),
    ]);
    const view = lastView(transcript, {
      window: 150,
      reserve: 0,
      trim: { afterCycles: 2 },
      maxResultTokens: false,
    });
    expect(view).toEqual(expect.arrayContaining(["RULES", "SKILL"]));
    expect(view).not.toContain("TODO");
  });
});

describe("the system prompt and tools", () => {
  const request = (id, prompt, tools) => [
    { type: "api-request-shape", shapeHash: prompt, shape: { system: [text(prompt)], tools } },
    { type: "api-request", id, shapeHash: prompt },
    reply(id, [text("ok")], { requestRef: id }),
  ];

  test("are those of each call's request", () => {
    const transcript = readLines([
      typed("one"),
      snapshot(),
      ...request("m1", "FIRST", [tool]),
      typed("two"),
      ...request("m2", "SECOND", [tool, { ...tool, name: "Write" }]),
    ]);
    const [first, second] = [sent(transcript, 0), sent(transcript, 1)];
    expect([first.system[0].text, first.tools.length]).toEqual(["FIRST", 1]);
    expect([second.system.map(({ text }) => text), second.tools.length]).toEqual([["SECOND"], 2]);
    expect(runInWords(transcript).misses).toEqual(["first", "system"]);
  });

  test("come from snapshots where no request is logged, the later of which completes the first", () => {
    const transcript = readLines([
      typed("one"),
      snapshot(),
      reply("m1", [text("ok")]),
      laterSnapshot(),
      typed("two"),
      reply("m2", [text("ok")]),
    ]);
    expect(transcript.messages.filter(({ role }) => role === "system")).toHaveLength(1);
    expect(sent(transcript)).toMatchObject({
      system: [{ text: "Hello" }, { text: "Be\n\nbrief" }],
      tools: [tool],
    });
  });
});

describe("the run's own edits", () => {
  test.each([
    ["preservedMessages", (uuids) => ({ uuids })],
    ["preservedSegment", (uuids) => ({ headUuid: uuids[0], tailUuid: uuids.at(-1) })],
  ])("a compaction keeps its %s, and a policy does not send them twice", (key, name) => {
    const kept = [reply("m2", [use("a")]), typed([answer("a", "KEPT")])];
    const [boundary, summary] = compaction("SUMMARY");
    boundary.compactMetadata[key] = name(kept.map(({ uuid }) => uuid));
    const transcript = readLines([
      ...[
        typed("old"),
        rendered("instructions", "RULES"),
        reply("m1", [text("ok")]),
        typed("more"),
      ],
      ...[...kept, boundary, rendered("instructions", "RULES"), summary, rendered("file", "FILE")],
      reply("m3", [text("done")]),
    ]);
    expect(transcript.cycles).toHaveLength(3);
    expect(asRecorded(transcript)).toEqual(["RULES", "SUMMARY", "{}", "KEPT", "FILE"]);
    expect(sent(transcript, 2).messages[2].content[0].tool_use_id).toBe("a");
    expect(lastView(transcript)).toEqual(["RULES", "old", "ok", "more", "{}", "KEPT"]);
  });

  test("results that it cleared are cleared only as recorded", () => {
    const transcript = readLines([
      ...[
        typed("go"),
        reply("m1", [use("a")]),
        typed([answer("a", "BIG")]),
        reply("m2", [text("ok")]),
      ],
      { type: "system", microcompactMetadata: { compactedToolIds: ["a"] } },
      typed("more"),
    ]);
    expect(asRecorded(transcript)).toEqual(["go", "{}", "[Old", "ok", "more"]);
    expect(lastView(transcript)).toContain("BIG");
  });
});

describe("records", () => {
  test("sub-agents are found at any depth, and a call that their files repeat is one call", () => {
    const sub = (agentId) => ({ isSidechain: true, agentId, timestamp: "2026-01-02T00:00:00Z" });
    const transcript = readLines([typed("go"), reply("m1", [text("ok")])], {
      "s/subagents/workflows/w1/agent-a.jsonl": jsonl([
        typed("task", sub("a")),
        reply("m2", [text("ok")], sub("a")),
      ]),
      "s/subagents/agent-b.jsonl": jsonl([
        ...[typed("go", sub("b")), reply("m1", [text("ok")], sub("b"))],
        ...[typed("aside", sub("b")), reply("m3", [text("yes")], sub("b"))],
      ]),
    });
    expect(callers(transcript).sort()).toEqual(["agent-a", "agent-b", "main"]);
    expect(asRecorded(transcript, "agent-b")).toEqual(["go", "ok", "aside"]);
  });

  test("two on one line are both read, whatever braces their text has", () => {
    const line = [typed('go }{"a'), reply("m1", [text("ok")])]
      .map((each) => JSON.stringify(each))
      .join("");
    const log = new TranscriptFile(
      scratch({ "s.jsonl": `${jsonl([typed("first")])}${line}\n${line}x\n` }),
    );
    log.update();
    expect(log.transcript.messages.map(({ parts }) => joinText(parts))).toEqual([
      "first",
      'go }{"a',
      "ok",
    ]);
    expect(log.transcript.problems).toMatchObject([{ place: { line: 3 } }]);
  });

  test("an unknown kind is reported once, and only if it may hold sent text", () => {
    const { problems, skipped, cycles } = readLines([
      typed("go", { newField: 1 }),
      { type: "latch", id: "a1" },
      { type: "whisper", words: "Be more careful." },
      { type: "whisper", words: "And quick." },
      attached({ type: "nudge", text: "Wrap up now." }),
    ]);
    expect(problems.map(({ place, message }) => [place.line, /"(.*)"/.exec(message)[1]])).toEqual([
      [3, "whisper"],
      [5, "nudge attachment"],
    ]);
    expect([skipped.get("latch"), cycles.length]).toEqual([1, 1]);
  });

  test("the title is the person's, else the model's, and never another log's summary", () => {
    const prompt = typed("go", { cwd: "/shop" });
    const titleWith = (...records) => readLines([...records, prompt]).title;
    const byModel = { type: "ai-title", aiTitle: "By model" };
    expect(titleWith({ type: "custom-title", customTitle: "Own" }, byModel)).toBe("Own");
    expect(titleWith(byModel)).toBe("By model");
    expect(titleWith({ type: "summary", summary: "Here", leafUuid: prompt.uuid })).toBe("Here");
    expect(titleWith({ type: "summary", summary: "Elsewhere", leafUuid: "x" })).toBeUndefined();
    expect(readLines([prompt]).project).toBe("/shop");
  });
});
