import { expect, test } from "vitest";
import { call, replayWords, result, say, system, user } from "../support/chat";
import { answer, text, thinking, use } from "../support/claude-code";

test("a view that would start with the assistant is given an opening", () => {
  expect(replayWords([system("rules"), say("hello"), user("hi")]).view()).toEqual([
    "rules",
    "Begin.",
    "hello",
    "hi",
  ]);
});

test("Continue. is added after a reply that nothing follows, and kept", () => {
  const run = replayWords([user("go"), say("one"), say("two"), user("more")]);
  expect(run.view(2)).toEqual(["go", "one", "Continue."]);
  expect(run.view(3)).toEqual(["go", "one", "Continue.", "two", "more"]);
  expect(run.outcomes[2].tokens).toBe(5);
});

test("an unanswered call gets a stand-in, and its late result is user text", () => {
  const run = replayWords([user("go"), call("a"), say("waiting"), result("a", "late")]);
  expect(run.view()).toEqual(["go", "{}", "No", "waiting", "Result"]);
  expect(run.messagesAt(2).map(({ role }) => role)).toEqual([
    "user",
    "assistant",
    "tool",
    "assistant",
    "user",
  ]);
});

test("a result moves up beside its call, ahead of what was typed meanwhile", () => {
  expect(replayWords([user("go"), call("a"), user("hurry"), result("a", "done")]).view()).toEqual([
    "go",
    "{}",
    "done",
    "hurry",
  ]);
});

const thoughtful = [
  user("go"),
  ...["a", "b", "c"].flatMap((id) => [
    say([thinking(`think-${id}`), use(id)]),
    user([answer(id, "one two three four five six")]),
  ]),
  say([text("done")]),
  user("again"),
];
const thoughts = (run, nth) => run.view(nth).filter((word) => word.startsWith("think"));

test("a model that keeps only the current turn's reasoning loses it at the next typed message", () => {
  const run = replayWords(thoughtful, {}, { reasoning: "turn" });
  expect(thoughts(run, 4)).toEqual(["think-a", "think-b", "think-c"]);
  expect(thoughts(run, 5)).toEqual([]);
  expect(run.outcomes[4].tokens).toBe(replayWords(thoughtful).outcomes[4].tokens - 3);
});

test("reasoning bound to its prompt is dropped after the first edit, and kept before it", () => {
  const run = replayWords(thoughtful, { trim: { afterCycles: 1 } }, { reasoning: "bound" });
  expect(thoughts(run, 2)).toEqual(["think-a"]);
  expect(thoughts(run, 3)).toEqual(["think-a"]);
  expect(thoughts(run, 5)).toEqual(["think-a"]);
  expect(
    thoughts(replayWords(thoughtful, { trim: false }, { reasoning: "bound" }), 5),
  ).toHaveLength(3);
});
