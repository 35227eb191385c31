import { describe, expect, test } from "vitest";
import { titleOf } from "../../src/transcript/title";
import { text } from "../support/claude-code";
import { LINES, pi } from "../support/logs";
import {
  asRecorded,
  callers,
  inputKinds,
  inputTokens,
  lastView,
  readLines,
  viewsAsRecorded,
} from "../support/read";

const { user, say, call, result } = pi;
const open = (...entries) => readLines(pi.session(...entries));
const message = (fields) => ({ type: "message", message: fields });
const from = (parentId, entry) => ({ ...entry, parentId });
const compaction = (firstKeptEntryId, fields = {}) => ({
  type: "compaction",
  summary: "summary",
  firstKeptEntryId,
  ...fields,
});
const twoTurns = [user("go"), say("one"), user("on"), say("two")];

test("each call is sent its own branch, and a compaction what it kept", () => {
  const transcript = readLines(LINES.pi);
  expect(viewsAsRecorded(transcript)).toEqual([
    "go",
    "go {} found",
    "go {} found done wrong",
    "go {} found done right",
    "summary right good more",
  ]);
  expect(lastView(transcript).join(" ")).toBe("go {} found done right good more");
});

test("usage includes cached tokens and has pi's cost, and a summary is billed with the call before", () => {
  expect(readLines(LINES.pi).cycles[3].usage).toMatchObject({
    inputTokens: 100,
    cacheReadTokens: 10,
    cost: 0.25,
    inner: [{ inputTokens: 50, cost: 0.25 }],
  });
});

test("it has a name, a project and the model of the next call", () => {
  const transcript = open(
    user("go"),
    { type: "session_info", name: "Checkout" },
    { type: "model_change", modelId: "gpt-5" },
  );
  expect(transcript).toMatchObject({
    title: "Checkout",
    project: "/home/a/shop",
    cycles: [{ model: "gpt-5" }],
  });
});

describe("branches", () => {
  test("one that was left can be taken up again, and its calls count once", () => {
    const transcript = open(
      ...twoTurns,
      from("2", user("other")),
      say("three"),
      from("4", user("back")),
    );
    expect(lastView(transcript)).toEqual(["go", "one", "on", "two", "back"]);
    expect(transcript.cycles).toHaveLength(4);
  });

  test("a summary of the one that was left is sent", () => {
    const transcript = open(
      ...twoTurns,
      from("2", { type: "branch_summary", summary: "tried" }),
      user("next"),
    );
    expect(asRecorded(transcript)).toEqual(["go", "one", "tried", "next"]);
  });

  test("going back to before a compaction brings back what that replaced", () => {
    const transcript = open(
      ...twoTurns,
      compaction("3"),
      user("more"),
      say("three"),
      from("2", user("again")),
    );
    expect(asRecorded(transcript)).toEqual(["go", "one", "again"]);
    expect(lastView(transcript)).toEqual(["go", "one", "again"]);
  });

  test("a new root starts afresh, and a parent that is lost changes nothing", () => {
    expect(asRecorded(open(...twoTurns, from(null, user("fresh"))))).toEqual(["fresh"]);
    expect(asRecorded(open(...twoTurns, from("lost", user("next"))))).toHaveLength(5);
  });
});

test.each([
  ["an earlier entry", compaction("3"), "summary on two next"],
  ["nothing", compaction("5"), "summary next"],
  [
    "a line, in the first version",
    compaction(undefined, { firstKeptEntryIndex: 4 }),
    "summary two next",
  ],
  [
    "messages of its own",
    compaction(undefined, { retainedTail: [user("kept").message] }),
    "summary kept next",
  ],
])("a compaction may keep %s", (_, entry, view) => {
  expect(asRecorded(open(...twoTurns, entry, user("next"))).join(" ")).toBe(view);
});

test("a second compaction keeps messages from before the first, but not its summary", () => {
  const second = compaction("4", { summary: "second" });
  expect(asRecorded(open(...twoTurns, compaction("3"), user("more"), second)).join(" ")).toBe(
    "second two more",
  );
});

test("an edit rewrites a result or leaves out a message, from there on", () => {
  const edit = (targetId, replacement) => ({ type: "context_edit", targetId, replacement });
  const transcript = open(
    ...[user("go"), call("a"), result("a", "found"), say("one")],
    ...[edit("3", { content: "cleared" }), user("on"), say("two"), edit("4", null), user("end")],
  );
  expect(viewsAsRecorded(transcript).slice(1)).toEqual([
    "go {} found",
    "go {} cleared one on",
    "go {} cleared on two end",
  ]);
});

test("a reply that failed is never sent again, and is a call only if it was billed", () => {
  const transcript = open(
    user("go"),
    say([], { stopReason: "error", errorMessage: "overloaded", usage: { input: 0 } }),
    say("half", { stopReason: "aborted" }),
    user("on"),
  );
  expect(viewsAsRecorded(transcript)).toEqual(["go", "go on"]);
  expect(inputTokens(transcript)).toEqual([100, undefined]);
});

test("skills, files, commands and extensions' messages are not what a person typed", () => {
  const transcript = open(
    user('<skill name="tidy">\nnever push\n</skill>\n\nTidy up'),
    user([text('<file name="a.txt">\ntext\n</file>\nRead it')]),
    message({ role: "bashExecution", command: "ls", output: "a.txt" }),
    message({ role: "bashExecution", command: "env", output: "secret", excludeFromContext: true }),
    { type: "custom_message", content: "hint" },
    { type: "custom", data: { note: "its own state" } },
  );
  expect(inputKinds(transcript)).toEqual([
    "skill",
    "typed",
    "file",
    "typed",
    "command",
    "command",
    "hook",
  ]);
  expect(asRecorded(transcript)).toEqual(["<skill", "Tidy", "<file", "Read", "ls", "hint"]);
  expect([titleOf(transcript), transcript.problems]).toEqual(["Tidy up", []]);
});

test("words that open like a named file, but never close it, stay one typed message", () => {
  const words = '<file name="a.txt"> is what the tag looks like';
  const transcript = open(user(words));
  expect([inputKinds(transcript), titleOf(transcript)]).toEqual([["typed"], words]);
});

test("the first system message is the prompt, and later ones stand until a compaction takes them in", () => {
  const system = (fields) => ({ role: "system", content: "", ...fields });
  const [bash, edit] = [{ name: "bash" }, { name: "edit" }];
  const transcript = open(
    message(system({ sections: { rules: "rules" }, toolsAdded: [bash, edit] })),
    ...[user("go"), say("one")],
    message(system({ sections: { rules: "stricter" }, toolsRemoved: [edit] })),
    ...[user("on"), say("two")],
    compaction("4", {
      systemMessage: system({ sections: { rules: "stricter" }, toolsAdded: [bash] }),
    }),
    user("end"),
  );
  expect(viewsAsRecorded(transcript)).toEqual([
    "rules go",
    "rules go one stricter on",
    "stricter summary on two end",
  ]);
  expect(transcript.cycles.map(({ tools }) => tools.length)).toEqual([2, 1, 1]);
});

test("sessions in one file share nothing", () => {
  const transcript = readLines([
    ...pi.session(user("go"), say("one")),
    ...pi.session(user("fresh")),
  ]);
  expect(callers(transcript)).toEqual(["main", "session 2"]);
  expect(asRecorded(transcript, "session 2")).toEqual(["fresh"]);
});
