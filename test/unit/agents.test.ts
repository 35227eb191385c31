import { expect, test } from "vitest";
import { explain } from "../../src/analysis/explain";
import { Session } from "../../src/replay/session";
import { joinText } from "../../src/transcript/parts";
import {
  call,
  countWords,
  policyOf,
  read,
  replayWords,
  result,
  say,
  system,
  toolLoop,
  user,
} from "../support/chat";

const shared = [
  system("everyone"),
  system("test", "tester"),
  system("plan", "planner"),
  user("go"),
  call("a", "look", "{}", "tester"),
  result("a", "page"),
  say("found it", "tester"),
  say("good", "planner"),
];
const plannerSees = (others) =>
  replayWords(shared, { others }, { agent: "planner" })
    .messagesAt(0)
    .map(({ role, parts }) => `${role} ${joinText(parts)}`);
const runOf = (document, policy) =>
  new Session(read(document), () => countWords).replay(policyOf(policy));

test("an agent sees its own prompt, and other agents as the setting says", () => {
  const own = ["system everyone", "system plan", "user go"];
  expect(plannerSees("none")).toEqual(own);
  expect(plannerSees("text")).toEqual([...own, "user tester: found it"]);
  expect(plannerSees("all")).toEqual([
    ...own,
    "user tester called look with {}",
    "user tester got from look:\npage",
    "user tester: found it",
  ]);
});

test("each agent has its own window, and a what-if starts from the agent it replays", () => {
  const { agents } = runOf(shared, {
    window: 900,
    agents: {
      batched: { replays: "tester", trim: { batch: 10 } },
      tester: { window: 500, trim: { afterCycles: 2 } },
    },
  });
  expect(agents.map(({ name, window }) => [name, window.tokens])).toEqual([
    ["tester", 500],
    ["planner", 900],
    ["batched", 500],
  ]);
  expect(agents[2].settings.trim).toMatchObject({ afterCycles: 2, batch: 10 });
  expect(agents[2].agent.cycles.map(({ number }) => number)).toEqual([1, 2]);
});

test("a section for an agent that the transcript lacks is reported", () => {
  expect(runOf(shared, { agents: { testr: {} } }).strays).toEqual([
    {
      path: ["agents", "testr"],
      reason: 'the transcript has no agent "testr". Did you mean "tester"?',
    },
  ]);
});

test.each([
  [{ model: "gpt-4", context_window: 5000 }, {}, { tokens: 5000, source: "log" }],
  [{ model: "openai/gpt-4" }, {}, { tokens: 8192, source: "model" }],
  [
    { model: "gpt-4", context_window: 5000 },
    { model: "gpt-4o" },
    { tokens: 128000, source: "model" },
  ],
  [{ model: "home-made" }, {}, { tokens: 128000, source: "assumed" }],
])("the window of %j under %j is %j", (fields, policy, window) => {
  expect(runOf({ ...fields, messages: [user("go")] }, policy).agents[0].window).toEqual(window);
});

test("a reserve that leaves nothing of the model's window is refused", () => {
  expect(() => runOf({ model: "gpt-4", messages: [user("go")] }, { reserve: 9000 })).toThrow(
    /reserve: a reserve of 9000 leaves nothing of the 8192-token window/,
  );
});

test("changing the policy counts nothing again", () => {
  let counted = 0;
  const session = new Session(
    read([user("go"), ...toolLoop(30, 200)]),
    () => (text) => (counted++, countWords(text)),
  );
  session.replay(policyOf({}));
  counted = 0;
  session.replay(policyOf({ window: 400, trim: { afterCycles: 2, batch: 3 } }));
  expect(counted).toBe(0);
});

test("a message's fate is explained by cycle and rule", () => {
  const run = replayWords([user("go"), ...toolLoop(14)], { window: 140, trim: { afterCycles: 2 } });
  expect(explain(run.messages[0], run)).toBe(
    "Sent whole from cycle 1 on. Protected by being the first typed message.",
  );
  expect(explain(run.messages[2], run)).toBe(
    "Sent whole in cycles 2 to 3. Trimmed from cycle 4 by trim.afterCycles = 2.",
  );
});
