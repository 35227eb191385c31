import { expect, test } from "vitest";
import { titleOf } from "../../src/transcript/title";
import { read, say, system, user } from "../support/chat";
import { text } from "../support/claude-code";

const REMINDER = "<system-reminder>Be brief.</system-reminder>";
const titleFor = (...contents) =>
  titleOf(read([system("rules"), ...contents.map(user), say("ok")]));

test("the log's own title comes first", () => {
  expect(titleOf({ ...read([user("go")]), title: "Fix the build" })).toBe("Fix the build");
  expect(titleOf({ ...read([user("go")]), title: " " })).toBe("go");
});

test.each([
  [[REMINDER, "Fix\n  the build"], "Fix the build"],
  [[[text(REMINDER), text("Fix it")]], "Fix it"],
  [[[{ type: "image_url", image_url: { url: "a.png" } }], "What is this?"], "What is this?"],
  [["<command-message>review</command-message>\n<command-name>/review</command-name>"], "/review"],
  [["<command-name>/plan</command-name>\n<command-args>a trip</command-args>"], "/plan a trip"],
  [["<bash-input>git status</bash-input>"], "!git status"],
  [["<context>Today</context>\n<userRequest>\nFix it\n</userRequest>\nBe brief."], "Fix it"],
  [["# Context from my IDE setup:\n\n## My request for Codex:\nFix it"], "Fix it"],
  [["x".repeat(200)], `${"x".repeat(99)}…`],
  [[REMINDER], undefined],
])("otherwise it is what the person typed: %j", (contents, title) => {
  expect(titleFor(...contents)).toBe(title);
});
