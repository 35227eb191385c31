import { expect, test } from "vitest";
import { describeShortfall } from "../../src/analysis/findings/shortfall";
import { squeezeWindow } from "../../src/analysis/tuning/squeeze";
import { replayWords, say, system, toolLoop, user, words } from "../support/chat";

const plain = { window: 100, trim: false, maxResultTokens: false };
const turns = (count) =>
  Array.from({ length: count }, (_, at) => [
    user(words(10, `q${at + 1}`)),
    say(words(10, `a${at + 1}`)),
  ]).flat();

test("reaching the high mark rolls back to the low mark", () => {
  // Each unit is 10 tokens, and so is the task.
  const run = replayWords([user(words(10, "task")), ...toolLoop(10, 9)], plain);
  expect(run.outcomes.map(({ tokens }) => tokens)).toEqual([
    10, 20, 30, 40, 50, 60, 70, 80, 70, 80, 70,
  ]);
  expect(run.when("removedNow")).toEqual([9, 11]);
  expect(run.view(9).slice(0, 3)).toEqual(["task", "{}", "r3"]);
  expect(run.outcomes[10].removed).toBe(8);
});

test("recent keeps as many whole turns as fit in the budget less the reserve", () => {
  const run = replayWords([system("rules"), ...turns(6)], { extends: "recent", window: 100 });
  expect(run.view()).toEqual(["rules", "q3", "a3", "q4", "a4", "q5", "a5", "q6"]);
});

test("first-and-recent also keeps the first typed message", () => {
  const run = replayWords([system("rules"), ...turns(6)], {
    extends: "first-and-recent",
    window: 100,
  });
  expect(run.view()).toEqual(["rules", "q1", "q4", "a4", "q5", "a5", "q6"]);
});

test("a protected answer holds its question", () => {
  const run = replayWords(turns(7), { extends: "recent", window: 100, protect: [{ message: 4 }] });
  expect(run.view()).toEqual(["q2", "a2", "q5", "a5", "q6", "a6", "q7"]);
});

test("when the low mark is out of reach, only enough goes to get under the high mark", () => {
  const run = replayWords([user(words(72, "task")), ...toolLoop(5, 3)], plain);
  expect(run.outcomes.at(-1)).toMatchObject({
    tokens: 88,
    removedNow: 2,
    lowOutOfReach: true,
    overBudget: false,
  });
  expect(describeShortfall(run, 5)).toContain("message 1 (72 tokens)");
});

test("a view can be over budget without overflowing", () => {
  const run = replayWords([user(words(90))], { ...plain, reserve: 20 });
  expect(run.outcomes[0]).toMatchObject({ overBudget: true, overflow: false });
});

test("an overflow removes nothing and names the message responsible", () => {
  const run = replayWords(
    [...turns(2), user(words(150)), say("ok"), user("next"), say("ok"), user("last")],
    plain,
  );
  expect(run.outcomes[2]).toMatchObject({ overflow: true, removed: 0, tokens: 190 });
  expect(describeShortfall(run, 2)).toMatch(
    /^Overflow: 190 tokens in a window of 100\. .*message 5 \(150 tokens\)/,
  );
  expect(run.outcomes[4].overflow).toBe(false);
});

test("full removes nothing, and shows where the run overflows", () => {
  const run = replayWords(turns(7), { extends: "full", window: 100 });
  expect(run.when("overflow")).toEqual([6, 7]);
  expect(run.when("removed")).toEqual([]);
});

test("squeezing finds a window that bursts without going over budget", () => {
  const window = squeezeWindow(replayWords(turns(40)));
  const squeezed = replayWords(turns(40), { window });
  expect(squeezed.when("removedNow").length).toBeGreaterThanOrEqual(3);
  expect(squeezed.when("overBudget")).toEqual([]);
  expect(squeezeWindow(replayWords(turns(1)))).toBeUndefined();
});
