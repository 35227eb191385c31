import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { explain } from "../../src/analysis/explain";
import { report } from "../../src/analysis/reports/replay-json";
import { readTranscript } from "../../src/node/read-transcript";
import { counterFor } from "../../src/node/tokenizer";
import { readFromText } from "../../src/readers/document";
import { LogReader } from "../../src/readers/log";
import { viewOf } from "../../src/replay/replay";
import { Session } from "../../src/replay/session";
import { WRITERS } from "../../src/writers/writers";
import { SEEDED } from "../support/arbitraries";
import { policyOf, user } from "../support/chat";
import { replayedRequests } from "../support/replayed";
import { faultsIn } from "../support/valid-request";
import { startRelay } from "../support/whole-requests";

const trims = { trim: { afterCycles: 2 } };

/** What clients do to their own history between calls. */
const HABITS = {
  work: () => {},
  movesMark({ messages }) {
    for (const block of messages.flatMap(({ content }) => content)) delete block.cache_control;
    const last = messages.at(-1);
    if (typeof last.content === "string") last.content = [{ type: "text", text: last.content }];
    last.content.at(-1).cache_control = { type: "ephemeral", ttl: "1h" };
  },
  changesPrompt: (body, at) => (body.system = `It is ${at} o'clock.`),
  dropsPrompt: (body) => delete body.system,
  addsTool: ({ tools }, at) => tools.push({ ...tools[0], name: `tool${at}` }),
  types: ({ messages }, at) => messages.push(user(`Note ${at}.`)),
  reminds({ messages }, at) {
    const { content } = messages.at(-1);
    if (Array.isArray(content)) content.push({ type: "text", text: `Reminder ${at}.` });
  },
  dropsReminders({ messages }) {
    for (const message of messages.filter(({ content }) => Array.isArray(content)))
      message.content = message.content.filter(({ text }) => !text?.startsWith("Reminder"));
  },
  masks({ messages }, at) {
    const results = messages.flatMap(({ content }) => content).filter((each) => each.tool_use_id);
    if (results.length > 0) results[at % results.length].content = "Masked.";
  },
  rewinds: ({ messages }, at) => cutAtReply(messages, at, (from) => messages.splice(from)),
  compacts: ({ messages }, at) =>
    cutAtReply(messages, at, (to) => messages.splice(0, to, user(`Summary ${at}.`))),
};

function cutAtReply(messages, at, cut) {
  const replies = [...messages.keys()].filter((index) => messages[index].role === "assistant");
  if (replies.length > 0) cut(replies[at % replies.length]);
}

test("whatever a client does to its history, only results change, and the recording gives what was sent", async () => {
  const bare = (body) =>
    JSON.parse(JSON.stringify(body), (key, value) => {
      if (key === "cache_control") return undefined;
      if (value?.type === "tool_result") return value.tool_use_id;
      return value?.length === 1 && value[0].type === "text" ? value[0].text : value;
    });
  const habits = fc.array(fc.tuple(fc.constantFrom(...Object.keys(HABITS)), fc.nat(20)), {
    minLength: 6,
    maxLength: 16,
  });
  const policies = fc.constantFrom(undefined, trims, "cache-aware");
  const property = fc.asyncProperty(habits, policies, async (habits, policy) => {
    const { agent, sent, recordings, notices } = startRelay({ policy });
    const client = agent("anthropic");
    for (const [habit, at] of habits) {
      HABITS[habit](client.body, at);
      const asked = structuredClone(client.body);
      await client.work();
      const body = JSON.parse(sent.at(-1));
      expect(bare(body)).toEqual(bare(asked));
      expect(JSON.stringify(body.messages.at(-1))).not.toMatch(/trimmed/i);
    }
    expect(notices).toEqual([]);
    expect(
      recordings()
        .flatMap((file) => replayedRequests(file))
        .sort(),
    ).toEqual(sent.toSorted());
  });
  await fc.assert(property, { ...SEEDED, numRuns: 80 });
});

async function recordingOfEveryHabit(policy) {
  const { agent, recordings } = startRelay({ policy });
  const client = await agent("anthropic").work(6);
  for (const habit of Object.values(HABITS)) {
    habit(client.body, 4);
    await client.work(2);
  }
  expect(recordings()).toHaveLength(1);
  return recordings()[0];
}

test.each([undefined, trims])(
  "a recording made under %j is followed line by line to what opening it gives",
  async (policy) => {
    const file = await recordingOfEveryHabit(policy);
    const everythingIn = (session) => {
      const { transcript } = session;
      const [run] = session.replay(policyOf({ extends: "recorded" })).agents;
      const last = run.outcomes.length - 1;
      return [
        report(transcript, [run]),
        transcript.messages.map((each) => explain(each, run, last)),
      ];
    };
    const log = new LogReader(file, {});
    let earlier;
    for (const [at, line] of readFileSync(file, "utf8").trim().split("\n").entries()) {
      log.readLine(() => line, { file, line: at + 1 });
      earlier = new Session(log.transcript(), counterFor, { earlier });
      if (earlier.transcript.cycles.length > 0) everythingIn(earlier);
    }
    expect(everythingIn(earlier)).toEqual(
      everythingIn(new Session(readTranscript(file), counterFor)),
    );
  },
);

test.each([undefined, trims])(
  "one made under %j previews any other policy with valid requests",
  async (policy) => {
    const session = new Session(readTranscript(await recordingOfEveryHabit(policy)), counterFor);
    for (const other of [
      { extends: "full" },
      { extends: "cache-aware" },
      { trim: { afterCycles: 1 } },
    ]) {
      const [run] = session.replay(policyOf(other)).agents;
      const faults = run.outcomes.flatMap((_, step) =>
        faultsIn("anthropic", WRITERS.anthropic(viewOf(run, step))),
      );
      // The client itself sent two user messages in a row, which the provider takes.
      expect(faults.filter((fault) => fault !== "roles do not alternate")).toEqual([]);
    }
  },
);

test("a damaged line is reported with its place, and cannot make a request larger than the file", async () => {
  const { agent, recordings } = startRelay();
  await agent("openai").work(2);
  const text = readFileSync(recordings()[0], "utf8").replace("[[0,2]", "[[0,2],[0,2]");
  expect(readFromText(text, "run.jsonl").problems[0]).toMatchObject({
    place: { line: 4, path: ["body", "messages"] },
    message: expect.stringContaining("takes more from the request before"),
  });
});
