import { expect, test } from "vitest";
import { read } from "../support/chat";
import { text } from "../support/claude-code";
import { DOCUMENTS, opencode } from "../support/logs";
import { asRecorded, inputKinds, inputTokens, lastView, viewsAsRecorded } from "../support/read";

const { user, say, step, tool, session } = opencode;
const open = (...messages) => read(session(messages));
const createdAt = (created) => ({ time: { created } });

test("each step is a call, with its results, usage and cost", () => {
  const transcript = read(DOCUMENTS.opencode);
  expect(viewsAsRecorded(transcript)).toEqual(["go", "go {} found", "go {} found done more"]);
  expect(inputTokens(transcript)).toEqual([100, 120, undefined]);
  expect(transcript.cycles[0]).toMatchObject({
    model: "claude-sonnet-4-5",
    usage: { cacheReadTokens: 10, cacheWriteTokens: 20, outputTokens: 7, cost: 0.25 },
  });
  expect(transcript).toMatchObject({ title: "Look about", project: "/home/a/shop" });
});

test("reasoning that the output already counts is not added to it", () => {
  const tokens = { input: 100, output: 5, reasoning: 2, total: 105 };
  expect(
    open(user("u", "go"), say("a", [text("one")], { tokens })).cycles[0].usage.outputTokens,
  ).toBe(5);
});

test("a session that has not been named has no title", () => {
  expect(
    read(session([user("u", "go")], { title: "New session - 2026-01-01" })).title,
  ).toBeUndefined();
});

test("synthetic parts are not what a person typed, and ignored ones are not sent", () => {
  const synthetic = (words) => ({ ...text(words), synthetic: true });
  const file = { type: "file", mime: "text/plain", url: "file:///a.txt" };
  const transcript = open(
    user("u1", [synthetic("contents"), file, text("go"), { ...text("aside"), ignored: true }]),
    user("u2", [synthetic("continue")]),
  );
  expect(inputKinds(transcript)).toEqual(["file", "typed", "reminder"]);
  expect(asRecorded(transcript)).toEqual(["contents", "go", "continue"]);
});

test("a result is sent whole until it is pruned", () => {
  const transcript = open(
    user("u1", "go"),
    say("a1", step(70, tool("a", "found", { time: { compacted: 4 } })), createdAt(2)),
    say("a2", "one", createdAt(3)),
    user("u2", "on", 5),
  );
  expect(viewsAsRecorded(transcript).slice(1)).toEqual(["go {} found", "go {} [Old one on"]);
  expect(lastView(transcript)).toContain("found");
});

test("a compaction keeps its tail, which may be pruned later, and is billed with the call before", () => {
  const transcript = open(
    user("u1", "go"),
    say("a1", "one"),
    user("u2", "on"),
    say("a2", step(70, tool("a", "found", { time: { compacted: 7 } })), createdAt(3)),
    user("u3", [{ type: "compaction", tail_start_id: "u2" }], 4),
    say("a3", "summary", { summary: true, parentID: "u3", modelID: "small", ...createdAt(5) }),
    say("a4", "two", createdAt(6)),
    user("u4", "end", 8),
  );
  expect(viewsAsRecorded(transcript).slice(2)).toEqual([
    "summary on {} found",
    "summary on {} [Old two end",
  ]);
  expect(transcript.cycles[1].usage.inner).toMatchObject([{ model: "small", cost: 0.25 }]);
});

test("a reply that failed is left out, unless a person stopped it midway", () => {
  const after = (name) =>
    asRecorded(open(user("u1", "go"), say("a", "half", { error: { name } }), user("u2", "on")));
  expect(after("APIError")).toEqual(["go", "on"]);
  expect(after("MessageAbortedError")).toEqual(["go", "half", "on"]);
});

test("a command that a person ran is no call, and a tool that failed gives its error", () => {
  const transcript = open(
    user("u", "go"),
    say("a", [tool("a", undefined, { status: "error", error: "denied" })]),
  );
  expect(viewsAsRecorded(transcript)).toEqual(["go {} denied"]);
});

test("messages that were undone are rewound", () => {
  const messages = [user("u1", "go"), say("a1", "one"), user("u2", "wrong"), say("a2", "oops")];
  const transcript = read(session(messages, { revert: { messageID: "u2" } }));
  expect(transcript.messages.map(({ rewound }) => rewound)).toEqual([
    false,
    false,
    true,
    true,
    false,
  ]);
});
