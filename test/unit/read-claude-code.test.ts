import { expect, test } from "vitest";
import { readTranscript } from "../../src/node/read-transcript";
import { Session } from "../../src/replay/session";
import { countWords, policyOf, replayWords, words } from "../support/chat";
import {
  answer,
  compaction,
  jsonl,
  progress,
  reply,
  text,
  typed,
  use,
} from "../support/claude-code";
import { callers, lastView, readLines } from "../support/read";
import { scratch } from "../support/scratch";

const task = (id, prompt, description) => use(id, "Task", { prompt, description });

test("lines that share a message id are one call, even with results between them", () => {
  const usage = { input_tokens: 3, cache_read_input_tokens: 100, cache_creation_input_tokens: 20 };
  const transcript = readLines([
    { type: "file-history-snapshot" },
    typed("go"),
    reply("m1", [use("a")], { usage }),
    typed([answer("a", "one")], { toolUseResult: "a second copy" }),
    reply("m1", [use("b")], { usage }),
    typed([answer("b", "two")]),
    reply("m2", [text("done")]),
    reply("m3", [text("No response requested.")], { model: "<synthetic>" }),
  ]);
  expect(transcript.cycles.map(({ usage }) => usage?.inputTokens)).toEqual([123, undefined]);
  expect(replayWords(transcript).view()).toEqual(["go", "{}", "one", "two"]);
});

test("only what a person typed starts a turn", () => {
  const caveat = typed("<local-command-caveat>Caveat</local-command-caveat>", { isMeta: true });
  const { messages } = readLines([
    caveat,
    typed("<command-name>/model</command-name>", { parentUuid: caveat.uuid }),
    typed("<local-command-stdout>Set</local-command-stdout>"),
    typed([text("<system-reminder>x</system-reminder>"), text("go")]),
    typed("expanded", { isMeta: true }),
  ]);
  expect(messages.map(({ typed }) => typed)).toEqual([false, false, false, true, false]);
});

test("the reason a person gave for refusing a call is never trimmed", () => {
  const refusal =
    "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nnot on main";
  const transcript = readLines([
    typed("go"),
    reply("m1", [use("a")]),
    typed([answer("a", refusal)]),
    reply("m2", [text("ok")]),
    typed("next"),
  ]);
  expect(replayWords(transcript, { trim: { afterCycles: 1 } }).when("trimmed")).toEqual([]);
});

test("a compaction applies only as recorded, and tells the window", () => {
  const transcript = readLines([
    typed("go"),
    reply("m1", [text("old")]),
    ...compaction("summary", "168000"),
    typed("more"),
    reply("m2", [text("new")]),
  ]);
  expect(replayWords(transcript).view()).toEqual(["go", "old", "more"]);
  expect(replayWords(transcript, { extends: "recorded" }).view()).toEqual(["summary", "more"]);
  const session = new Session(transcript, () => countWords);
  expect(session.replay(policyOf({})).agents[0].window).toEqual({
    tokens: 200_000,
    source: "compaction",
  });
  expect(session.replay(policyOf({})).agents[0].recorded.outcomes[1].removedNow).toBe(2);
});

test("inline sub-agents are traced by their parents, and have private threads", () => {
  const side = (record, parent?) => ({
    ...record,
    isSidechain: true,
    parentUuid: parent?.uuid ?? null,
  });
  const [first, second] = [side(typed("do A")), side(typed("do B"))];
  const transcript = readLines([
    typed("go"),
    reply("m1", [task("a", "do A", "Ay"), task("b", "do B", "Bee")]),
    first,
    second,
    side(reply("m2", [text("b done")]), second),
    side(reply("m3", [text("a done")]), first),
    typed([answer("a", "A"), answer("b", "B")]),
  ]);
  expect(callers(transcript)).toEqual(["main", "Bee", "Ay", "main"]);
  expect(replayWords(transcript, { others: "all" }, { agent: "Ay" }).view()).toEqual(["do"]);
  expect(replayWords(transcript, { others: "all" }).view()).toHaveLength(4);
});

test("a sub-agent is read from its own file, or else from progress lines, never from both", () => {
  const at = (second) => ({ timestamp: `2026-01-01T00:00:0${second}Z` });
  const own = [
    typed("do A", at(2)),
    reply("s1", [use("x")], at(3)),
    typed([answer("x", words(3))], at(4)),
    reply("s2", [text("done")], at(5)),
  ];
  const main = [
    typed("go", at(0)),
    reply("m1", [task("a", "do A", "Ay")], at(1)),
    ...own.slice(0, 3).map((record) => progress("id1", { ...record, uuid: `copy-${record.uuid}` })),
    typed([answer("a", "A")], at(6)),
    reply("m2", [text("ok")], at(7)),
  ];
  const file = {
    "s/subagents/agent-id1.jsonl": jsonl(
      own.map((record) => ({ ...record, isSidechain: true, agentId: "id1" })),
    ),
  };
  expect(callers(readLines(main))).toEqual(["main", "Ay", "main"]);
  expect(callers(readLines(main, file))).toEqual(["main", "Ay", "Ay", "main"]);
});

test("a damaged line is reported by number, and the rest loads", () => {
  const log = `${jsonl([typed("go")])}{"type": "user", oops}\n${jsonl([reply("m1", [text("ok")]), { type: "user", message: 7 }])}`;
  const { problems, cycles } = readTranscript(scratch({ "s.jsonl": log }));
  expect(problems).toMatchObject([{ place: { line: 2, column: 18 } }, { place: { line: 4 } }]);
  expect(cycles).toHaveLength(1);
});

test("a prompt that goes on from an earlier point rewinds, and parallel calls do not", () => {
  const after = (parent, record) => ({ ...record, parentUuid: parent?.uuid ?? null });
  const go = after(null, typed("go"));
  const asked = after(go, reply("m1", [use("a"), use("b")]));
  const [one, two] = ["a", "b"].map((id) => after(asked, typed([answer(id, id)])));
  const done = after(two, reply("m2", [text("done")]));
  const timing = after(done, { type: "system", subtype: "turn_duration", uuid: "timing" });
  const wrong = after(timing, typed("wrong"));
  const oops = after(wrong, reply("m3", [text("oops")]));
  const transcript = readLines([
    go,
    asked,
    one,
    two,
    done,
    timing,
    wrong,
    oops,
    after(timing, typed("right")),
  ]);

  expect(transcript.messages.filter(({ rewound }) => rewound)).toMatchObject([
    { index: 5 },
    { index: 6 },
  ]);
  expect(lastView(transcript)).toEqual(["go", "{}", "a", "b", "done", "right"]);
  expect([...transcript.skipped]).toEqual([["turn_duration", 1]]);
});

test("a session that starts with a summary is sent it under any policy", () => {
  expect(lastView(readLines([...compaction("summary"), typed("more")]))).toEqual([
    "summary",
    "more",
  ]);
});
