import { expect, test } from "vitest";
import { joinText } from "../../src/transcript/parts";
import { call, countWords, replayWords, result, say, toolLoop, user, words } from "../support/chat";

const loop = (count, ...rest) => [user("task"), ...toolLoop(count, ...rest)];
const wholeResults = (run, nth?) => run.view(nth).filter((word) => /^r\d/.test(word));

test("the result of cycle 1 is whole in cycles 2 to 6 and trimmed from 7", () => {
  const run = replayWords(loop(7));
  expect(wholeResults(run, 6)).toEqual(["r1", "r2", "r3", "r4", "r5"]);
  expect(wholeResults(run, 7)).toEqual(["r2", "r3", "r4", "r5", "r6"]);
  expect(joinText(run.messagesAt(6)[2].parts)).toBe("Tool call result was trimmed");
});

test("with batch 3, cycles 1 to 3 are trimmed at cycle 9, and 4 to 6 at cycle 12", () => {
  const run = replayWords(loop(12), { trim: { batch: 3 } });
  expect(run.when("trimmedNow")).toEqual([9, 12]);
  expect(wholeResults(run, 9)[0]).toBe("r4");
  expect(wholeResults(run, 12)[0]).toBe("r7");
});

test("a tool's rule batches alone, by default 1, and false never trims", () => {
  const tools = ["shot", "bug", "look", "shot", "look", "look"];
  const policy = {
    trim: { afterCycles: 2, batch: 9, tools: { shot: { afterCycles: 1 }, bug: false } },
  };
  const run = replayWords(
    loop(6, 20, (cycle) => tools[cycle - 1]),
    policy,
  );
  expect(run.when("trimmedNow")).toEqual([3, 6]);
  expect(wholeResults(run)).toEqual(["r2", "r3", "r5", "r6"]);
});

test("a tool named like a property of every object has no rule", () => {
  expect(replayWords(loop(6, 20, () => "constructor")).when("trimmedNow")).toEqual([7]);
});

test("trimming waits until the view is above its share of the budget", () => {
  // The view holds 1 + 21 tokens for each earlier cycle, so it passes 100 at cycle 6.
  const run = replayWords(loop(6), { window: 200, trim: { afterCycles: 1, above: 0.5 } });
  expect(run.when("trimmedNow")).toEqual([6]);
  expect(wholeResults(run, 6)).toEqual(["r5"]);
});

test("a result no larger than the placeholder is never due", () => {
  expect(replayWords(loop(9, 5)).when("trimmedNow")).toEqual([]);
});

test("age counts the agent's own calls", () => {
  const chatter = Array(9).fill(say("hm", "planner"));
  const messages = [
    user("task"),
    call("a", "look", "{}", "tester"),
    result("a", words(9, "r1")),
    ...chatter,
    say("one", "tester"),
    say("two", "tester"),
  ];
  expect(
    replayWords(messages, { trim: { afterCycles: 1 } }, { agent: "tester" }).when("trimmedNow"),
  ).toEqual([3]);
});

test("arguments are emptied with their result, on request", () => {
  const messages = [
    user("task"),
    call("a", "look", '{"at": "the sky"}'),
    result("a", words(9)),
    say("hm"),
    user("go"),
  ];
  const run = replayWords(messages, { trim: { afterCycles: 1, arguments: true } });
  expect(run.view(2)[1]).toBe('{"at":');
  expect(run.view(3)[1]).toBe("{}");
  expect(run.outcomes[2].tokens).toBe(1 + 1 + 5 + 1 + 1);
});

test("a result is trimmed once a newer match takes over its protection", () => {
  const policy = { trim: { afterCycles: 1 }, protect: [{ tool: "plan", latest: 1 }] };
  const run = replayWords(
    loop(5, 20, (cycle) => (cycle % 3 === 1 ? "plan" : "look")),
    policy,
  );
  expect(wholeResults(run, 4)).toEqual(["r1", "r3"]);
  expect(wholeResults(run, 5)).toEqual(["r4"]);
});

test("an observation stored as user text is trimmed, and stays user text", () => {
  const messages = [
    user("task"),
    say("ls"),
    user(`<returncode>0</returncode> ${words(9)}`),
    say("pwd"),
    user("<returncode>0</returncode>"),
  ];
  const run = replayWords(messages, { trim: { afterCycles: 1 } });
  expect(run.view()).toEqual(["task", "ls", "Tool", "pwd", "<returncode>0</returncode>"]);
  expect(run.messagesAt(2)[2].role).toBe("user");
});

test("a result is capped at a quarter of the budget, keeping its head and tail", () => {
  const run = replayWords([user("task"), call("a"), result("a", `head ${words(500)} tail`)], {
    window: 200,
  });
  const text = joinText(run.messagesAt(1)[2].parts);
  expect(text).toMatch(/^head [w\s]+\[… cut from 502 tokens …\][w\s]+ tail$/);
  expect(countWords(text)).toBe(50);
  expect(run.outcomes[1].tokens).toBe(52);
});

test.each([{ maxResultTokens: false }, { protect: [{ tool: "look" }] }, { strategy: "full" }])(
  "nothing is capped under %j",
  (policy) => {
    expect(replayWords(loop(1, 100), { window: 200, ...policy }).outcomes[1].tokens).toBe(102);
  },
);
