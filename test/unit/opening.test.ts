import { expect, test } from "vitest";
import { tabName } from "../../src/extension/tab-name";
import { say, user } from "../support/chat";
import { jsonl } from "../support/claude-code";
import { inspect } from "../support/inspection";

const runs = [{ note: "no run" }, ...["alpha", "beta"].map((word) => ({ messages: [user(word)] }))];

test.each([
  ["lines", jsonl(runs)],
  ["a list", runs],
])("a file of %s whose first run is unreadable opens at its second", (_, content) => {
  const { reading, worker } = inspect(content);
  expect(reading.transcript.run).toMatchObject({ number: 2, count: 3 });
  expect(reading.transcript.run.passedOver).toMatch(/^Run 1 .*no messages were recognised/);
  expect(worker.runTitles()).toHaveLength(3);
});

test("a last line that is cut off is reported", () => {
  const { reading } = inspect(jsonl([user("a"), say("b"), user("c")]).slice(0, -5));
  expect(reading.transcript.unfinishedLine).toBe(3);
});

test.each([
  ["0b5c2a1e-7d3f-4c61-9a20-5e8f1c3d7b94.jsonl", "Mend the page"],
  ["rollout-2026-01-01T10-00-00.jsonl", "Mend the page"],
  ["session-2026-01-01T10-00-1a2b3c4d.json", "Mend the page"],
  ["events.jsonl", "Mend the page"],
  ["checkout.transcript.json", undefined],
])("the tab of %s is renamed to %s", (file, name) => {
  expect(tabName(file, "Mend the page")).toBe(name);
});

test.each([
  [undefined, "openai", { unfitModel: undefined }],
  ["gpt-4o", "anthropic", { unfitModel: "gpt-4o" }],
  ["claude-haiku-4-5", "responses", { unfitModel: "claude-haiku-4-5" }],
  ["gpt-4o", "responses", { text: expect.stringContaining("gpt-4o") }],
  ["llama-3", "openai", { text: expect.stringContaining("llama-3") }],
  [undefined, "gemini", { text: expect.stringContaining("contents") }],
])("a request for the model %s in the format %s gives %j", (model, dialect, body) => {
  const { worker } = inspect({ model, temperature: 0, messages: [user("go")] });
  expect(worker.request({ column: "main", cycle: 1, dialect })).toEqual(body);
});
