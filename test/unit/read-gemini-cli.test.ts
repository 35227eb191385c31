import { expect, test } from "vitest";
import { readGeminiUsage } from "../../src/readers/gemini/contents";
import { gemini } from "../support/logs";
import { asRecorded, inputKinds, lastView, readLines, viewsAsRecorded } from "../support/read";

const { header, user, say, called, answer } = gemini;
const open = (...records) => readLines([header, ...records]);
const touched = { $set: { lastUpdated: "now" } };
const history = [user("u1", "go"), called("g1", "found"), answer("u2", "found"), say("g2", "one")];
const masked = answer("u2", "masked");
const context = (body) =>
  user("c", `<session_context>\n- **Workspace Directories:**\n  - /home/a/shop\n${body}`);

test.each([
  ["the whole list", { $set: { messages: history.with(2, masked) } }],
  ["a patch", { $patch: { updates: [{ id: "g2", content: [{ text: "one" }] }, masked] } }],
])("a result that %s masks is masked from there on, and only as recorded", (_, change) => {
  const transcript = open(...history, touched, change, change, user("u3", "on"));
  expect(viewsAsRecorded(transcript)).toEqual(["go", "go {} found", "go {} masked one on"]);
  expect(lastView(transcript)).toContain("found");
  expect(transcript.messages).toHaveLength(6);
});

test("the messages that a patch brings in are a compression, and no calls", () => {
  const added = [user("s", "snapshot"), { id: "k", type: "gemini", content: "thanks" }];
  const patch = { $patch: { removeIds: ["u1", "g1", "u2"], orderIds: ["s", "k", "g2"] } };
  const transcript = open(...history, touched, ...added, patch, user("u3", "on"));
  expect(viewsAsRecorded(transcript).slice(2)).toEqual(["snapshot thanks one on"]);
  expect(lastView(transcript)).toEqual(["go", "{}", "found", "one", "on"]);
});

test("the session's context has GEMINI.md and the project, and is replaced on resuming", () => {
  const patch = { $patch: { updates: [context("<loaded_context>newer")] } };
  const transcript = open(
    context("<loaded_context>older"),
    ...history,
    touched,
    patch,
    user("u3", "on"),
  );
  expect(inputKinds(transcript)).toEqual(["instructions", "typed", "instructions", "typed"]);
  expect(asRecorded(transcript)).toEqual(["<session_context>", "go", "{}", "found", "one", "on"]);
  expect(transcript.project).toBe("/home/a/shop");
});

test("files and hooks' output beside a prompt are not what a person typed", () => {
  const texts = ["go", "<hook_context>hint", "\n--- Content from referenced files ---", "contents"];
  const transcript = open(context(""), {
    ...user("u", ""),
    content: texts.map((text) => ({ text })),
  });
  expect(inputKinds(transcript)).toEqual(["environment", "typed", "hook", "file"]);
});

test("its summary is its title", () => {
  expect(open(user("u", "go"), { $set: { summary: "Look about" } }).title).toBe("Look about");
});

test("what Google's own tools read is billed, and is no part of the prompt", () => {
  const usage = { inputTokens: 100, inner: [{ inputTokens: 40 }] };
  const reply = { ...say("g", "one"), tokens: { input: 100, tool: 40 } };
  expect(open(user("u", "go"), reply).cycles[0].usage).toMatchObject(usage);
  expect(readGeminiUsage({ promptTokenCount: 100, toolUsePromptTokenCount: 40 })).toMatchObject(
    usage,
  );
});
