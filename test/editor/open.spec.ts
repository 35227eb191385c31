import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { toolLoop, user } from "../support/chat";
import { jsonl } from "../support/claude-code";
import { HOSTILE, test } from "./fixtures";

test("a *.transcript.json opens in the inspector, with the policy beside it", async ({
  vscode,
}) => {
  await vscode.inspect("open.transcript.json");
  await expect(vscode.button("open.context-policy.json")).toBeVisible();
  await expect(vscode.head("tester")).toContainText("gpt-4o · 20k");
  await expect(vscode.head("planner")).toContainText("gpt-4o-mini · 8k");
  await expect(vscode.inspector.getByRole("meter")).toHaveCount(2);

  await vscode.button("Columns: 2 of 2").click();
  await vscode.choice("planner").click();
  await vscode.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await expect(vscode.head("planner")).toHaveCount(0);
});

test("the sample opens by its command", async ({ vscode }) => {
  await vscode.command("Context Inspector: Open Synthetic Sample");
  await expect(vscode.inspector.getByRole("heading", { level: 1 })).toHaveText(/Fix coupons/);
  await expect(vscode.button("cache-aware")).toBeVisible();
});

test("another log opens as text, and in the inspector from the editor title", async ({
  vscode,
}) => {
  const { page, inspector } = vscode;
  await vscode.openFile("session.jsonl");
  await expect(page.locator(".monaco-editor .view-lines")).toContainText("look at the chart");
  await page.getByRole("button", { name: "Inspect Context" }).click();

  await expect(vscode.button("root.context-policy.json")).toBeVisible();
  await expect(vscode.head("main as recorded")).toContainText("What happened");
  const firstRow = inspector.getByRole("row").filter({ hasText: "look at the chart" });
  await expect(firstRow.getByRole("gridcell")).toHaveText([
    /look at the chart/,
    /look at the chart/,
    /compacted at cycle 3/,
  ]);
});

test("a row shows its content, and opens its line in the file", async ({ vscode }) => {
  const { page, inspector } = vscode;
  await page.getByRole("treeitem", { name: "session.jsonl" }).click({ button: "right" });
  await page.getByRole("menuitem", { name: "Inspect Context" }).click({ delay: 300 });

  await inspector.getByRole("row").filter({ hasText: "sales" }).click();
  const detail = inspector.getByRole("region", { name: "Selected row" });
  expect(await detail.locator("pre").textContent()).toBe('{\n  "chart": "sales"\n}');
  await expect(detail.getByRole("img")).toHaveJSProperty("naturalWidth", 1);
  await vscode.button("Show in file").click();
  await expect(page.locator(".statusbar")).toContainText("Ln 3, Col 1");
});

test("markup and special tokens in a message are plain text", async ({ vscode }) => {
  await vscode.inspect("hostile.transcript.jsonl");
  await vscode.inspector.getByRole("row").filter({ hasText: "</script>" }).click();
  await expect(vscode.inspector.locator(".detail pre")).toHaveText(HOSTILE);
  await expect(vscode.inspector.locator("img, .rows b, pre b")).toHaveCount(0);
});

test("broken JSON names the file, the place and the cause", async ({ vscode }) => {
  await vscode.openFile("broken.transcript.json");
  await expect(vscode.inspector.getByRole("alert")).toContainText(
    "broken.transcript.json:2:19: invalid JSON: expected a comma",
  );
});

test("a log from elsewhere shows what happened, under its own name, until a policy is tried", async ({
  vscode,
}) => {
  const { page, inspector, home } = vscode;
  const file = join(home, "0b5c2a1e-7d3f-4c61-9a20-5e8f1c3d7b94.transcript.jsonl");
  mkdirSync(home, { recursive: true });
  writeFileSync(file, jsonl([user("Mend the login page"), ...toolLoop(20)]));
  await (await vscode.offer(file, "0b5c2a1e")).click();
  await expect(page.getByRole("tab", { name: "Mend the login page" })).toBeVisible();
  await expect(inspector.locator(".head-name")).toHaveText(["main", "main"]);
  await expect(vscode.head("main as recorded")).toContainText("as recorded");
  await expect(vscode.head("main")).toContainText("what-if");
  await expect(inspector.locator(".legend b")).toHaveText("main as recorded");
  await inspector.getByRole("tab", { name: "Tools" }).click();
  await expect(inspector.locator(".tools")).toContainText("no rule changes it");
  await expect(inspector.locator(".tools").getByRole("checkbox")).toHaveCount(0);
  await inspector.getByRole("slider", { name: "Trim after" }).fill("9");
  await expect(inspector.locator(".legend b")).toHaveText("main (what-if)");
});
