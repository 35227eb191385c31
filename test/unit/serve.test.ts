import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { say, user } from "../support/chat";
import { jsonl } from "../support/claude-code";
import { CLI } from "../support/cli";

test("a command that comes while a summary is awaited is kept, and done in its turn", () => {
  const input = jsonl([
    { method: "append", messages: user("one") },
    { method: "request" },
    { method: "append", messages: [say("ok"), user("two")] },
    { method: "request" },
    { method: "append", messages: [say("ok"), user("three")] },
    { id: 1, method: "request" },
    { id: 2, method: "append", messages: user("Do not delete anything.") },
    { summary: "Counting." },
    { id: 3, method: "status" },
  ]);
  const args = [CLI, "serve", "--policy", "summary", "--model", "gpt-4o", "--summarise"];
  const { stdout } = spawnSync(process.execPath, args, { input, encoding: "utf8" });
  const [asked, request, ...rest] = stdout
    .trimEnd()
    .split("\n")
    .slice(5)
    .map((line) => JSON.parse(line));
  expect(asked.summarise.prompt).toContain("one");
  expect(request).toMatchObject({ id: 1, call: { notices: [] } });
  expect(request.request.messages[0].content).toContain("Counting.");
  expect(rest).toEqual([
    { id: 2, messageCount: 6 },
    { id: 3, messageCount: 6 },
  ]);
});
