import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { explain } from "../../src/analysis/explain";
import { LogReader } from "../../src/readers/log";
import { viewOf } from "../../src/replay/replay";
import { Session } from "../../src/replay/session";
import { report } from "../../src/analysis/reports/replay-json";
import { WRITERS } from "../../src/writers/writers";
import { policies, runs, SEEDED } from "../support/arbitraries";
import { countWords, policyOf, toolLoop, user, words } from "../support/chat";
import { answer, compaction, reply, text, thinking, typed, use } from "../support/claude-code";

vi.setConfig({ testTimeout: 120_000 });

const counter = () => countWords;

/** Yields the replays after each record, each resumed from the last. */
function* following(records, policy) {
  const log = new LogReader("log", {});
  let earlier;
  for (const value of records) {
    log.readRecord({ value: JSON.parse(JSON.stringify(value)), place: { file: "log" } });
    const transcript = log.transcript();
    earlier = new Session(transcript, counter, { earlier });
    yield { transcript, agents: earlier.replay(policy).agents };
  }
}

const everythingOf = (transcript, agents) => ({
  report: report(transcript, agents),
  requests: agents.map((replay) => WRITERS.anthropic(viewOf(replay, replay.outcomes.length - 1))),
  lives: agents.map((replay) =>
    transcript.messages.map((message) => explain(message, replay, replay.outcomes.length - 1)),
  ),
});

function expectSameAsFresh(records, policy) {
  const file = policyOf(policy);
  for (const { transcript, agents } of following(records, file)) {
    const fresh = new Session(transcript, counter).replay(file).agents;
    expect(everythingOf(transcript, agents)).toEqual(everythingOf(transcript, fresh));
  }
}

const WHEN_IT_PAYS = {
  keepCompactions: true,
  trim: { when: "it-pays", afterCycles: 1, keepNamed: 2 },
};

const anyPolicy = fc
  .tuple(
    policies,
    fc.constantFrom({}, WHEN_IT_PAYS, { strategy: "summary" }, { strategy: "recorded" }),
  )
  .map(([policy, strategy]) => ({ ...policy, ...strategy }));

test("a replay that is resumed at every line is the one that a fresh start gives", () => {
  const property = fc.property(runs, anyPolicy, (messages, policy) =>
    expectSameAsFresh([user("go"), ...messages], policy),
  );
  fc.assert(property, { ...SEEDED, numRuns: 40 });
});

test("so is one with usage, reasoning, standing instructions, rewinds and compactions", () => {
  const events = fc.array(
    fc.constantFrom("call", "call", "call", "turn", "rules", "rewind", "compact"),
    { maxLength: 25, size: "max" },
  );
  const property = fc.property(events, anyPolicy, (kinds, policy) => {
    const records = [typed("go")];
    const ends = [];
    for (const [at, kind] of kinds.entries()) {
      const facts = { model: "claude-opus-5-5", usage: { input_tokens: 100 + 45 * at + (at % 3) } };
      if (kind === "call")
        records.push(
          reply(`m${at}`, [thinking("hm hm")], facts),
          reply(`m${at}`, [use(`c${at}`, "look", { path: `${at % 4}.ts` })], facts),
          typed([answer(`c${at}`, words(30, "PLAN"))]),
        );
      if (kind === "turn") {
        ends.push(reply(`m${at}`, [text("done")], facts));
        records.push(ends.at(-1), typed("more"));
      }
      if (kind === "rules") records.push(typed("<user_instructions>Be brief"));
      if (kind === "rewind" && ends.length > 0)
        records.push(typed("again", { parentUuid: ends.pop().uuid }));
      if (kind === "compact") records.push(...compaction("so far"));
    }
    expectSameAsFresh(records, { ...policy, window: policy.window + 300 });
  });
  fc.assert(property, { ...SEEDED, numRuns: 60 });
});

test("only the last few steps are made again", () => {
  const states = Array.from(
    following([user("go"), ...toolLoop(30)], policyOf({})),
    ({ agents: [replay] }) => [replay, replay.full],
  ).slice(-2);
  for (const at of [0, 1]) {
    const [before, after] = states.map((replays) => replays[at].outcomes);
    expect(after.filter((outcome) => !before.includes(outcome)).length).toBeLessThanOrEqual(4);
  }
});
