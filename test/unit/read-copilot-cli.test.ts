import { expect, test } from "vitest";
import { joinText } from "../../src/transcript/parts";
import { titleOf } from "../../src/transcript/title";
import { copilot, LINES } from "../support/logs";
import {
  asRecorded,
  callers,
  inputKinds,
  inputTokens,
  lastView,
  readLines,
  viewsAsRecorded,
} from "../support/read";

const { event, start, system, user, say, call, result } = copilot;
const open = (...events) => readLines([start, ...events]);
const textsOf = ({ messages }) => messages.map(({ parts }) => joinText(parts));
const compacted = event("session.compaction_complete", {
  success: true,
  summaryContent: "summary",
});

test("the system prompt comes first, and a sub-agent has a thread and a task of its own", () => {
  const transcript = readLines(LINES["copilot-cli"]);
  expect(callers(transcript)).toEqual(["main", "looker", "main"]);
  expect(viewsAsRecorded(transcript, "main")[0]).toBe(
    "rules <current_datetime>now</current_datetime> go",
  );
  expect(asRecorded(transcript, "looker")).toEqual(["look"]);
  expect([titleOf(transcript), transcript.project]).toEqual(["go", "/home/a/shop"]);
});

test("a prompt is sent as it was transformed, of which the person typed only their own words", () => {
  const transformedContent =
    "<current_datetime>2 May</current_datetime>\n\n2\n\n<system_reminder>Hurry.";
  const transcript = open(
    event("hook.end", { hookType: "sessionStart", output: { additionalContext: "hint" } }),
    user("2", { transformedContent }),
    user("", { transformedContent: "Go on.", isAutopilotContinuation: true }),
    event("system.notification", { content: "An agent has finished." }),
  );
  expect(inputKinds(transcript)).toEqual([
    "hook",
    "environment",
    "typed",
    "reminder",
    "reminder",
    "agent",
  ]);
  expect(textsOf(transcript).slice(1, 4).join("")).toBe(transformedContent);
});

test.each([
  [
    "by reference",
    [event("skill.context_delivered_ref", { source: "skill-tidy", prefix: "<", suffix: ">" })],
    "<never push>",
  ],
  ["as a prompt", [user("<never push>", { source: "skill-tidy" })], "<never push>"],
  ["without a word", [], "never push"],
])("a skill that is delivered %s is sent once", (_, delivery, sent) => {
  const invoked = event("skill.invoked", { name: "tidy", content: "never push" });
  const transcript = open(user("go"), invoked, ...delivery, say("done"));
  expect(textsOf(transcript)).toEqual(["go", sent, "done"]);
  expect(inputKinds(transcript)).toEqual(["typed", "skill"]);
});

test("a compaction keeps the person's words, the latest skill, and what came while it was written", () => {
  const transcript = open(
    ...[system("rules"), user("go"), event("skill.invoked", { name: "tidy", content: "skill" })],
    ...[call("a"), result("a", "first"), event("session.compaction_start")],
    ...[call("b"), result("b", "second"), compacted, say("done")],
  );
  expect(asRecorded(transcript)).toEqual(["rules", "go", "skill", "{}", "second"]);
  expect(textsOf(transcript)).toContain("go\nsummary");
  expect(lastView(transcript)).toEqual(["rules", "go", "skill", "{}", "first", "{}", "second"]);
});

test("a compaction that failed changes nothing", () => {
  const failed = event("session.compaction_complete", { success: false });
  expect(asRecorded(open(user("go"), say("one"), failed, user("on")))).toEqual(["go", "one", "on"]);
});

test("rewinding and clearing leave the system prompt", () => {
  const turns = [
    system("rules"),
    user("go"),
    say("one"),
    { ...user("wrong"), id: "w" },
    say("oops"),
  ];
  const rewound = [...turns, event("session.snapshot_rewind", { upToEventId: "w" })];
  expect(asRecorded(open(...rewound, user("right")))).toEqual(["rules", "go", "one", "right"]);
  expect(textsOf(open(...rewound, compacted))).toContain("go\nsummary");
  expect(asRecorded(open(...turns, event("session.context_cleared"), user("fresh")))).toEqual([
    "rules",
    "fresh",
  ]);
});

test("a resumed session goes on under its new prompt, and events that repeat count once", () => {
  const first = [start, system("rules"), user("go"), say("one")].map((each, id) => ({
    ...each,
    id: `${id}`,
  }));
  const resumed = [event("session.resume"), system("newer"), user("on")];
  expect(viewsAsRecorded(readLines([...first, ...first, ...resumed]))).toEqual([
    "rules go",
    "newer go one on",
  ]);
});

test("usage may come before its reply or after, and a reply in chunks is one call", () => {
  const usage = (inputTokens, apiCallId) => ({
    inputTokens,
    apiCallId,
    cost: 3,
    maxPromptTokens: 9000,
    copilotUsage: { totalNanoAiu: 5e10 },
  });
  const transcript = open(
    ...[user("go"), event("session.usage_record", { usage: usage(100, "1") })],
    ...[say("one", { apiCallId: "1" }), say("more", { apiCallId: "1" }), user("on")],
    ...[say("two", { apiCallId: "2" }), event("assistant.usage", usage(120, "2"))],
  );
  expect(inputTokens(transcript)).toEqual([100, 120]);
  expect([transcript.cycles[0].usage.cost, transcript.agents[0].window]).toEqual([0.5, 9000]);
});

test("the totals are those of the last shutdown", () => {
  const shutdown = (inputTokens) =>
    event("session.shutdown", {
      modelMetrics: { "gpt-5-mini": { usage: { inputTokens }, totalNanoAiu: 1e9 } },
    });
  expect(open(user("go"), shutdown(100), event("session.resume"), shutdown(250)).totals).toEqual([
    { model: "gpt-5-mini", inputTokens: 250, cost: 0.01 },
  ]);
});

test("a failed tool gives its error, and an image is found in its own event", () => {
  const { messages } = open(
    event("session.binary_asset", {
      assetId: "x",
      type: "image",
      mimeType: "image/png",
      data: "AAAA",
    }),
    user("go", { attachments: [{ type: "blob", assetId: "x" }] }),
    call("a"),
    event("tool.execution_complete", {
      toolCallId: "a",
      success: false,
      error: { message: "denied" },
    }),
  );
  expect(messages[0].parts[1]).toEqual({ kind: "image", url: "data:image/png;base64,AAAA" });
  expect(messages[2].parts).toMatchObject([{ isError: true, content: [{ text: "denied" }] }]);
});

test("messages that were dropped unnamed are reported", () => {
  const { problems } = open(
    user("go"),
    event("session.truncation", { messagesRemovedDuringTruncation: 4 }),
  );
  expect(problems).toMatchObject([
    { place: { line: 3 }, message: expect.stringContaining("dropped 4 messages") },
  ]);
});
