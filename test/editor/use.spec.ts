import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "@playwright/test";
import { createContext } from "../../src";
import { say, user } from "../support/chat";
import { jsonl, reply, text, typed } from "../support/claude-code";
import { test } from "./fixtures";

test("Use this policy copies the command for the log's agent", async ({ vscode }) => {
  const policy = join(vscode.workspace, "my use", "use.context-policy.json");
  mkdirSync(dirname(policy));
  writeFileSync(policy, '{ "extends": "cache-aware" }');
  const log = jsonl([typed("Fix the build."), reply("m1", [text("Done.")])]);
  const file = join(dirname(policy), "use.transcript.jsonl");
  writeFileSync(file, log);
  await (await vscode.offer(file, "use.transcript.jsonl")).click();
  await expect(vscode.inspector.getByRole("meter").first()).toBeVisible();
  await vscode.button("Use this policy…").click();
  await expect(vscode.choice("context-inspector proxy")).toContainText("Claude Code");
  await vscode.choice("Claude Code").click();
  await expect
    .poll(() => vscode.page.evaluate(() => navigator.clipboard.readText()))
    .toBe(`context-inspector proxy --policy '${policy}' -- claude`);
  await vscode.command("Notifications: Clear All Notifications");
});

test("a new recording appears in the Transcripts view", async ({ vscode }) => {
  test.skip(process.platform !== "linux", "Only on Linux can the user's folder be moved.");
  await vscode.command("Focus on Transcripts View");
  const record = join(vscode.home, "context-inspector", "recordings", "a.transcript.jsonl");
  const context = createContext({ format: "openai", model: "gpt-4o", record });
  context.append(user("Count the lighthouses."));
  await context.request();
  context.append(say("Nine."));
  await vscode.page.getByRole("treeitem", { name: /Count the lighthouses/ }).click();
  await expect(vscode.grid).toContainText("Count the lighthouses.");
  rmSync(record);
  await vscode.command("Focus on Files Explorer");
});
