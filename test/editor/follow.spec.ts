import { appendFileSync, mkdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "@playwright/test";
import { say, toolLoop, user } from "../support/chat";
import { jsonl } from "../support/claude-code";
import { LINES } from "../support/logs";
import { test } from "./fixtures";

test("a growing log is followed from empty, until it is replaced or deleted", async ({
  vscode,
}) => {
  const { inspector, grid } = vscode;
  const file = await vscode.inspectNew("growing.transcript.jsonl", "");
  await expect(inspector.getByRole("alert")).toContainText("the file is empty");
  appendFileSync(file, jsonl([user("first"), say("one")]));
  await vscode.atCycle(1);

  const more = jsonl([user("second"), say("two"), user("third")]);
  appendFileSync(file, more.slice(0, -9));
  await vscode.atCycle(2);
  await expect(inspector.locator(".notice")).toContainText("Line 5, the last, is cut off");
  // Someone who has stepped back is not pulled to the end.
  await vscode.button("First cycle").click();
  appendFileSync(file, more.slice(-9));
  await expect(inspector.locator(".toolbar")).toContainText("of 3");
  await vscode.atCycle(1);

  writeFileSync(file, jsonl([user("afresh"), say("ok")]));
  await expect(grid).toContainText("afresh");
  rmSync(file);
  await expect(inspector.locator(".notice")).toContainText("no such file");
  await expect(grid).toContainText("afresh");
});

test("Play goes on to follow a log, and a new cycle leaves the row being read in place", async ({
  vscode,
}) => {
  const { inspector, grid } = vscode;
  const turn = (at) => [user(`question ${at}.`), say(`answer ${at}.`)];
  const turns = (from, count) =>
    jsonl(Array.from({ length: count }, (_, at) => turn(from + at)).flat());
  const file = await vscode.inspectNew("read.transcript.jsonl", turns(1, 30));
  await vscode.atCycle(30);
  await vscode.type("Cycle", "28");
  await vscode.button("Play").click();
  await vscode.atCycle(30);
  await expect(vscode.button("Play")).toBeVisible();

  const row = inspector.getByRole("row").filter({ hasText: "question 29." });
  await row.click();
  await expect(inspector.locator(".detail")).toContainText("question 29.");
  const top = async () => Math.round((await row.boundingBox()).y - (await grid.boundingBox()).y);
  const before = await top();
  appendFileSync(file, turns(31, 30));
  await vscode.atCycle(60);
  await expect.poll(top).toBe(before);
});

test("a rewound branch is marked, and a damaged line is named", async ({ vscode }) => {
  await vscode.inspectNew("rewound.transcript.jsonl", `${jsonl(LINES["gemini-cli"])}{oops}\n`);
  const row = vscode.inspector.getByRole("row").filter({ hasText: "wrong" });
  await expect(row.getByRole("gridcell").first()).toHaveAttribute("title", /\(rewound\)$/);
  await expect(row).toContainText("rewound at cycle 4");
  await vscode.inspector.getByText("met 1 problem").click();
  await expect(vscode.inspector.locator(".notice")).toContainText("rewound.transcript.jsonl:11:2");
});

test("a file of many runs opens at one that can be read, and offers a picker", async ({
  vscode,
}) => {
  const { inspector } = vscode;
  const runs = ["alpha", "beta"].map((word) => ({ messages: [user(word), say("ok")] }));
  await vscode.inspectNew("runs.transcript.jsonl", jsonl([{ note: "no run" }, ...runs]));
  await expect(inspector.locator(".notice")).toContainText(
    "Run 2 of 3 in this file. Run 1 is not shown",
  );
  await inspector.getByRole("row").filter({ hasText: "alpha" }).click();
  await expect(inspector.locator(".detail")).toContainText("alpha");
  await vscode.button("Choose a run…").click();
  await vscode.choice("beta").click();
  await expect(vscode.grid).toContainText("beta");
  await expect(inspector.locator(".notice")).toContainText("Run 3 of 3");
  await expect(inspector.locator(".detail")).toHaveCount(0);
});

test("opening a large log shows its progress, and can be cancelled and tried again", async ({
  vscode,
}) => {
  const file = await vscode.inspectNew(
    "large.transcript.jsonl",
    jsonl([user("go"), ...toolLoop(100_000)]),
  );
  await expect(vscode.inspector.getByRole("progressbar")).toBeVisible();
  // The button moves when reading gives way to counting.
  await vscode.button("Cancel").dispatchEvent("click");
  await expect(vscode.inspector.getByRole("heading", { level: 1 })).toHaveText(
    "Opening was cancelled",
  );
  writeFileSync(file, jsonl([user("go"), ...toolLoop(3)]));
  await vscode.button("Try again").click();
  await vscode.atCycle(4);
});

test("each copied request is inspected in one tab, and a copy of it asks for a model", async ({
  vscode,
}) => {
  const { page, grid } = vscode;
  await page.locator(".editor-group-container").click();
  for (const [tabs, word] of [
    [1, "first"],
    [2, "second"],
  ]) {
    await page.evaluate(
      (text) => navigator.clipboard.writeText(text),
      JSON.stringify([user(word)]),
    );
    await vscode.command("Context Inspector: Inspect Clipboard");
    await expect(page.locator(".tabs-container .tab")).toHaveCount(tabs);
    await expect(page.locator("iframe.webview:visible")).toHaveCount(1);
    await expect(grid).toContainText(word);
  }
  await vscode.button("Copy as request: main as recorded").click();
  await vscode.choice("Anthropic").click();
  await expect(page.locator(".quick-input-widget")).toContainText("The log names no model");
  await vscode.quickInput.fill("claude-haiku-4-5");
  await vscode.quickInput.press("Enter");
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toContain('"model": "claude-haiku-4-5"');
});

test("an unsaved editor is inspected, and followed as it is edited", async ({ vscode }) => {
  const { page, grid } = vscode;
  const paste = async (word) => {
    await page.locator(".view-lines").click();
    await page.evaluate(
      (text) => navigator.clipboard.writeText(text),
      JSON.stringify([user(word)]),
    );
    await page.keyboard.press("ControlOrMeta+A");
    await page.keyboard.press("ControlOrMeta+V");
    await expect(page.locator(".view-lines")).toContainText(word);
  };
  await vscode.command("File: New Untitled Text File");
  await paste("pasted");
  await vscode.command("Context Inspector: Inspect Context");
  await expect(grid).toContainText("pasted");

  const [text, inspection] = await page.locator(".tabs-container .tab").all();
  await text.click();
  await paste("edited");
  await inspection.click();
  await expect(grid).toContainText("edited");
});

test("the activity bar lists the workspace's transcripts, and the user's own on request", async ({
  vscode,
}) => {
  const { page, home, workspace } = vscode;
  const write = (file, records, age) => {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, jsonl(records));
    utimesSync(file, Date.now() / 1000 - age, Date.now() / 1000 - age);
  };
  const asked = (content) => [{ type: "user", message: { content } }];
  write(join(home, "projects/shop/a.jsonl"), asked("the older task"), 7200);
  write(join(home, "projects/shop/b.jsonl"), asked("the newer task"), 3600);
  write(join(home, "sessions/2026/01/01/rollout.jsonl"), LINES["codex-rollout"], 60);
  write(join(home, ".gemini/tmp/shop/chats/session.jsonl"), LINES["gemini-cli"], 60);
  write(join(workspace, "newest.jsonl"), LINES.langchain, -60);
  write(join(workspace, "settings.json"), [{ role: "admin" }], -120);

  await page.getByRole("tab", { name: "Context Inspector" }).click();
  const rows = page.getByRole("tree", { name: "Transcripts" }).getByRole("treeitem");
  await expect(rows.first()).toContainText(/newest\.jsonl.*LangChain/);
  await expect(rows.filter({ hasText: "task" })).toHaveCount(0);

  await vscode.command("Context Inspector: List My Coding Agents");
  await rows.filter({ hasText: "Workspace" }).click();
  await expect(rows).toHaveText([
    /Workspace/,
    /Claude Code/,
    /the newer task\s*1 h/,
    /the older task/,
    /Codex/,
    /go/,
    /Gemini CLI/,
    /go/,
    /pi/,
    /none found/,
    /Copilot CLI/,
    /none found/,
  ]);
  write(join(home, "projects/shop/c.jsonl"), asked("the newest task"), 0);
  await expect(rows.nth(2)).toContainText("the newest task");
  await rows.filter({ hasText: "the older task" }).click();
  await expect(vscode.grid).toContainText("the older task");
  await vscode.command("View: Show Explorer");
});
